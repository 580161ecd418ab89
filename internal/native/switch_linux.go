//go:build amd64 || arm64

package native

// Only the assembly uses these.
var _, _, _ = callGo, serve, arenaEnd

//go:build ssacheck

package ir

const checksAux = true

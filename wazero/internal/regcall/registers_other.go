//go:build !gc || !(amd64 || arm64)

package regcall

// integerRegisters is 0 where the calling convention is not known.
const integerRegisters = 0

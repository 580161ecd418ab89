//go:build gc

package regcall

// integerRegisters is how many registers carry integer arguments.
const integerRegisters = 16

// Package wazero is the API of wazero 1.12 on Tamarack, a faster WebAssembly runtime. A program
// that uses wazero, by itself or through its libraries, moves over with one line in its go.mod:
//
//	replace github.com/tetratelabs/wazero => github.com/tamarack/tamarack/wazero VERSION
//
// Start with [NewRuntime]. The page docs/guide/wazero.md in the repository lists where the two differ.
package wazero

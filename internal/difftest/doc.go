// Package difftest holds the test that runs random modules on the interpreter and
// as native code, and compares all that they do. For a longer run:
//
//	go test ./internal/difftest -modules 100000 -first 1000 -timeout 0
//
// A module on which the two differ is shrunk, and printed as text. With -module,
// the test runs only the module in a file.
package difftest

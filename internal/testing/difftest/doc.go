// Package difftest runs random modules on the interpreter and on other subjects, and
// compares all that they do. docs/internals/testing.md says how to run it at length.
package difftest

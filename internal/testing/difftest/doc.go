// Package difftest tests by comparison. It runs random modules on an oracle, normally the
// interpreter, and on subjects, such as native code in each mode, and requires that all do
// the same. docs/internals/testing.md says how to run it at length.
//
// campaign.go is the loop over seeds. run.go runs one module, with inputs.go for its
// arguments and imports, and produces the Record of record.go, which is what is compared.
package difftest

// Package producers tests the engines on what real compilers emit: the programs
// in testdata, which the tests build, and the benchmarks' corpus.
//
// The expected output of the former is V8's. With node 26 or later on PATH,
// go test -record writes it anew.
package producers

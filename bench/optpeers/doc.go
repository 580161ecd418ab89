// Package optpeers tests that other engines accept what 'tamarack opt' makes of each
// module in the official suite and the corpus. It is here because one of them is Wasmtime.
package optpeers

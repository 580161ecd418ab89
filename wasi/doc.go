// Package wasi gives guests a system interface: all of WASI preview 1, and
// wasi-threads.
//
// A guest gets only what its [Config] grants. [Run] runs a command from start
// to end. For a reactor, or a module with further imports, add the functions
// to your imports once with [Define], and give each guest a [System].
package wasi

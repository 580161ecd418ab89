// Package wasi gives guests a system interface: all of WASI preview 1, and
// wasi-threads.
//
// A guest gets only what its [Config] grants. [Run] runs a command from start
// to end. For a reactor, make a [System] and call [System.Instantiate]. Both
// take further imports of your own.
package wasi

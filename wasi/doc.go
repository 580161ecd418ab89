// Package wasi lets WebAssembly programs use files, standard streams, clocks, random
// numbers, sockets and threads. It implements all of WASI preview 1, and wasi-threads.
//
// A program, called the guest, can use only what its [Config] grants. By default that is
// the clocks and random numbers: it has no files, arguments, environment or network, and
// its output is discarded.
//
// WASI has two kinds of module. A command exports _start and runs once, from start to
// end. Run it with [Run]:
//
//	err := wasi.Run(ctx, module, wasi.Config{
//		Args:   []string{"wc", "/data/input.txt"},
//		Stdout: os.Stdout,
//		Mounts: []wasi.Mount{{Dir: "./data", Path: "/data", ReadOnly: true}},
//	})
//
// A reactor is a library, whose exports you call as often as you like. Make a [System]
// with [New], call [System.Instantiate], and close the System when you are done. To start
// many copies of a reactor that is slow to initialize, use [System.Snapshot] and [System.Fork].
//
// Run, Instantiate and Fork all accept further imports, for your own host functions. To wrap
// a WASI function, or to offer it under another name, see [Function].
package wasi

// The public API is in config.go, mount.go, writable.go, run.go, system.go, snapshot.go and
// call.go. grant.go, mount.go and deterministic.go turn a Config into a process of package
// preview1, which implements the calls. functions.go binds those to the engine, and guest.go
// links a module to them.
//
// The other files implement wasi-threads. spawn.go starts a thread, as a new instance in
// a store of its own. threads.go keeps the group of threads, which end together, and
// mainstore.go ends it when the host has closed its stores. fuel.go divides the fuel, and
// threadimports.go finds the imports that threads need.

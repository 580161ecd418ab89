// Package tamarack compiles and runs WebAssembly.
//
// An [Engine] compiles a [Module] once. [Module.Instantiate] then makes any
// number of [Instance] values from it and from [Imports]. Engines, modules and
// imports are safe for concurrent use, and need no Close.
//
// # Stores
//
// Every instance lives in a [Store], with the instances that it is linked to.
// A store serves one call at a time, and each method that takes a context counts
// as a call. A second one fails with [ErrBusy], unless it is made with the
// [Caller.Context] of the host function that the store is waiting for. To run
// guests in parallel, give each a store. To have calls wait, see [Config.Concurrent].
//
// A guest stops soon after the context of its call is done, or its instance or
// store is closed.
//
// # Values
//
// [Func0] to [Func12] and [HostFunc0] to [HostFunc12], with their Proc
// counterparts for functions without a result, pass numbers in typed Go
// functions and allocate nothing. Everywhere else a value is an any:
//
//	i32, i8, i16       int32; uint32 and int are accepted too
//	i64                int64; uint64 and int are accepted too
//	f32                float32; float64 is accepted too
//	f64                float64
//	v128               [16]byte, little-endian
//	any null           nil
//	funcref            *Func
//	exnref             *Exception
//	anyref, externref  I31, *Struct, *Array, or any other Go value
//
// A Go value stays alive while a guest can reach it, and comes back as itself. A
// guest's object stays alive while Go can reach it. Neither needs releasing.
package tamarack

//go:generate go run ./internal/tool/arities typed_arities.go

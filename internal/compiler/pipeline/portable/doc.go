// Package portable compiles a module of portable IR to a file: an ELF object, a linked wasm
// module or a relocatable wasm object. It changes nothing in the module, which must have passed
// verify.Module.
//
// Each target takes the same steps. It refuses what it cannot express, gives the symbols their
// places, runs its pipeline on a copy of each function, and puts the code and data in a file.
// The formats of the files are in the packages elfobject and wasm/object.
//
// For a native object, read native.go, native_pipeline.go and native_object.go.
// native_machine.go has what differs between processors, native_stackmaps.go the stack maps, and
// native_list.go prints the code.
//
// For wasm, read wasm.go for the declarations and wasm_pipeline.go for the code. Then
// wasm_link.go and wasm_memory.go make a linked module, with the functions of wasm_support.go,
// and wasm_object.go and wasm_metadata.go make an object. wasm_usage.go finds what is needed.
//
// Both targets share worker.go, which runs a pipeline within the budget, data.go, which turns
// data into bytes, and module.go.
package portable

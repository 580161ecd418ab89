// Package binary reads and writes the WebAssembly binary format.
//
// Decode turns bytes into a wasm.Module, and leaves function bodies as bytes. A Reader walks
// those, one instruction at a time, when they are validated or translated. Encode and AppendInstr
// go the other way. Error messages open with the words that the official test suite uses for the
// fault.
//
// format.go has the constants of the format. All reading goes through the cursor of cursor.go.
// On that stand decode.go for the sections, decode_entries.go, decode_types.go and decode_code.go
// for their content, and reader.go for instructions. The encode files mirror them. names.go and
// hints.go read and write the two custom sections that have a meaning here.
package binary

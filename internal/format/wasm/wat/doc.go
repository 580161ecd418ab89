// Package wat parses and prints the WebAssembly text format.
//
// # Parsing
//
// A field is a top-level list of a module, such as (func ...). It may refer to any other field,
// earlier or later, so the parser makes three passes over the text. It builds no syntax tree.
//
//  1. The first pass reads only the head of each field and skips the rest. It binds identifiers
//     to indices, and notes where each field starts.
//  2. The second pass parses the type definitions.
//  3. The third pass parses all other fields, and encodes instructions as it reads them.
//
// An inline signature that matches no type definition adds a type to the end of the module, called
// an implicit type. A text may refer to an implicit type by number before the signature that adds
// it. In that rare case the parser starts again, with the types that its first attempt found.
//
// The parser's methods are named for the piece of grammar that they consume. They do not return
// errors, but unwind to lex.Catch. A parameter called "at" is an offset in the source. The parser
// does not recurse on nested instructions, so no input can overflow the stack.
//
// # Printing
//
// The printer writes instructions flat, one to a line, and takes identifiers from the name section.
// It accepts modules that are not valid, so it trusts no index. Its methods are named for what
// they write, and most put a space in front.
//
// # Files
//
// Both directions share spaces.go, which lists the index spaces, and vocabulary.go.
//
// To follow the parser, read parse.go, then declare.go for the first pass and scope.go for
// identifiers. Then come parse_types.go, parse_signatures.go, parse_fields.go and
// parse_segments.go. Instructions are in parse_expr.go and parse_immediates.go, and custom sections
// and branch hints in parse_annotations.go. locate.go maps offsets in the binary back to the text.
//
// The printer starts in print.go, and its other files mirror the parser's. print_names.go chooses
// identifiers, and print_listing.go lists single functions line by line.
package wat

// Package lex reads the tokens and literals that the text format and scripts share.
//
// A Lexer is always positioned on one token, and reads the next on demand. It is a small value, so
// a parser looks ahead by advancing a copy, and backtracks by assigning one. Methods do not return
// errors. They panic with an *Error, which Catch recovers, so a parser needs no error paths.
//
// lex.go finds tokens and skips comments, with annotation.go for annotations and string.go for
// strings. A parser consumes tokens through expect.go, number.go and vector.go. error.go reports
// faults with their line and column, and quote.go writes strings and identifiers for a printer.
package lex

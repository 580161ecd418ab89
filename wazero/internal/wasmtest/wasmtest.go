// Package wasmtest makes the guests of this module's tests.
package wasmtest

import (
	"testing"

	"github.com/tamarack/tamarack"
)

// Binary turns a module in the text format into the binary format, or ends the test.
// Its identifiers become a name section. It is not validated.
func Binary(tb testing.TB, text string) []byte {
	tb.Helper()
	binary, err := tamarack.Assemble([]byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return binary
}

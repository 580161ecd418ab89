// Package literal converts between WebAssembly values and the words that stand for them
// on a command line.
package literal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tamarack/tamarack"
)

// Parse reads a value of type t, in a form that [tamarack.Func.Call] accepts. An integer or
// a vector may be signed or unsigned, and decimal or hexadecimal. The only reference is null.
func Parse(word string, t tamarack.ValType) (any, error) {
	switch t {
	case tamarack.I32:
		n, err := parseInteger(word, 32)
		return binary.LittleEndian.Uint32(n[:]), err
	case tamarack.I64:
		n, err := parseInteger(word, 64)
		return binary.LittleEndian.Uint64(n[:]), err
	case tamarack.V128:
		return parseInteger(word, 128)
	case tamarack.F32:
		f, err := strconv.ParseFloat(word, 32)
		return float32(f), errors.Unwrap(err)
	case tamarack.F64:
		f, err := strconv.ParseFloat(word, 64)
		return f, errors.Unwrap(err)
	}
	if word != "null" || !t.Abstract().Nullable() {
		return nil, errors.New("the only reference that can be given is null, for a type that has it")
	}
	return nil, nil
}

// parseInteger reads a signed or unsigned number of the given width, in decimal
// or after 0x in hexadecimal, and returns it little-endian.
func parseInteger(word string, bits uint) (encoded [16]byte, err error) {
	base := 10
	digits := strings.ToLower(strings.TrimLeft(word, "+-"))
	if strings.HasPrefix(digits, "0x") {
		base = 0
	}
	n, ok := new(big.Int).SetString(word, base)
	if !ok {
		return encoded, strconv.ErrSyntax
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), bits)
	lowest := new(big.Int).Lsh(big.NewInt(-1), bits-1)
	if n.Cmp(lowest) < 0 || n.Cmp(modulus) >= 0 {
		return encoded, strconv.ErrRange
	}
	n.Mod(n, modulus) // two's complement
	n.FillBytes(encoded[:])
	slices.Reverse(encoded[:])
	return encoded, nil
}

// Format spells a result of type t as Wasmtime's command does.
func Format(value any, t tamarack.ValType) string {
	switch v := value.(type) {
	case int32, int64:
		return fmt.Sprint(v)
	case float32:
		return formatFloat(float64(v), 32)
	case float64:
		return formatFloat(v, 64)
	case [16]byte:
		slices.Reverse(v[:])
		return new(big.Int).SetBytes(v[:]).String()
	case nil:
		return fmt.Sprintf("<null %v>", hierarchy(t))
	}
	return fmt.Sprintf("<%v>", hierarchy(t))
}

func formatFloat(f float64, bits int) string {
	switch {
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	}
	return strconv.FormatFloat(f, 'f', -1, bits)
}

// hierarchy returns the widest type of which the reference type t is a subtype.
func hierarchy(t tamarack.ValType) tamarack.ValType {
	tops := []tamarack.ValType{tamarack.FuncRef, tamarack.ExternRef, tamarack.AnyRef, tamarack.ExnRef}
	return tops[slices.IndexFunc(tops, t.Matches)]
}

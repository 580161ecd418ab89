package validate_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

func assemble(t testing.TB, source string) []byte {
	t.Helper()
	m, err := wat.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return binary.Encode(m)
}

func load(t testing.TB, data []byte) (*validate.Module, error) {
	m, err := binary.Decode(data)
	if err != nil {
		return nil, err
	}
	return validate.Validate(t.Context(), m)
}

// roundTrip checks that encoding a valid module loses nothing but its layout.
func roundTrip(t testing.TB, m *wasm.Module) error {
	again, err := load(t, binary.Encode(m))
	if err != nil {
		return fmt.Errorf("after encoding: %w", err)
	}
	if !reflect.DeepEqual(withoutLayout(*m), withoutLayout(*again.Module)) {
		return errors.New("encoding and decoding changed the module")
	}
	return nil
}

func withoutLayout(m wasm.Module) wasm.Module {
	m.Offsets = [wasm.NumSections][]uint32{}
	m.Funcs = changed(m.Funcs, func(f *wasm.Func) { f.Offset, f.Body.Offset = 0, 0 })
	m.Tables = changed(m.Tables, func(t *wasm.Table) { t.Init.Offset = 0 })
	m.Globals = changed(m.Globals, func(g *wasm.Global) { g.Init.Offset = 0 })
	m.Datas = changed(m.Datas, func(d *wasm.Data) { d.Offset.Offset = 0 })
	m.Customs = changed(m.Customs, func(c *wasm.Custom) { c.After = 0 }) // it may follow an empty section
	m.Elems = changed(m.Elems, func(e *wasm.Elem) {
		e.Offset.Offset = 0
		e.Exprs = changed(e.Exprs, func(e *wasm.Expr) { e.Offset = 0 })
	})
	return m
}

func changed[T any](items []T, change func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		change(&items[i])
	}
	return items
}

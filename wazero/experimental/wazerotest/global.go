package wazerotest

import (
	"fmt"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/sealed"
)

// seal gives the embedded field a name other than that of the method Type.
type seal = sealed.Type //nolint:unused // see Global

// Global is an api.Global.
type Global struct {
	seal //nolint:unused // a type that embeds Global and adds Set is an api.MutableGlobal

	// ValueType is the type of the value.
	ValueType api.ValueType
	// Value is the encoded value.
	Value uint64
	// ExportNames are the names under which a [Module] exports the global.
	ExportNames []string
}

// GlobalI32 returns an i32 global with the given export names.
func GlobalI32(value int32, export ...string) *Global {
	return newGlobal(api.ValueTypeI32, api.EncodeI32(value), export)
}

// GlobalI64 returns an i64 global with the given export names.
func GlobalI64(value int64, export ...string) *Global {
	return newGlobal(api.ValueTypeI64, api.EncodeI64(value), export)
}

// GlobalF32 returns an f32 global with the given export names.
func GlobalF32(value float32, export ...string) *Global {
	return newGlobal(api.ValueTypeF32, api.EncodeF32(value), export)
}

// GlobalF64 returns an f64 global with the given export names.
func GlobalF64(value float64, export ...string) *Global {
	return newGlobal(api.ValueTypeF64, api.EncodeF64(value), export)
}

func newGlobal(t api.ValueType, value uint64, names []string) *Global {
	return &Global{ValueType: t, Value: value, ExportNames: names}
}

// Type returns g.ValueType.
func (g *Global) Type() api.ValueType { return g.ValueType }

// Get returns g.Value.
func (g *Global) Get() uint64 { return g.Value }

// String returns a number in decimal, and anything else in hexadecimal.
func (g *Global) String() string {
	switch g.ValueType {
	case api.ValueTypeI32:
		return fmt.Sprint(api.DecodeI32(g.Value))
	case api.ValueTypeI64:
		return fmt.Sprint(int64(g.Value))
	case api.ValueTypeF32:
		return fmt.Sprintf("%g", api.DecodeF32(g.Value))
	case api.ValueTypeF64:
		return fmt.Sprintf("%g", api.DecodeF64(g.Value))
	}
	return fmt.Sprintf("%#x", g.Value)
}

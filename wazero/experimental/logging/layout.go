package logging

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tetratelabs/wazero/api"
)

// A layout says how the values of one function are written.
type layout struct {
	params []field
	// outputs are parameters that point to where a WASI function puts what it returns.
	// They are written with the results, of which the first is then the error number.
	outputs []field
	results []field

	hidesStdio bool // whether calls are left out whose first parameter is a standard stream
}

// A field is one value in a line.
type field struct {
	label  string // its name and "=", or nothing
	slot   int    // where it starts among the encoded parameters or results
	format format
}

// A format appends to line the value that starts at slots[0].
type format func(line []byte, mod api.Module, slots []uint64) []byte

func layoutOf(def api.FunctionDefinition) layout {
	plain := layout{
		params:  fieldsOf(def.ParamTypes(), def.ParamNames()),
		results: fieldsOf(def.ResultTypes(), def.ResultNames()),
	}
	if !returnsErrno(def) {
		return plain
	}
	return wasiLayout(def, plain.params)
}

// fieldsOf returns a field for each value, in the format of its type.
func fieldsOf(types []api.ValueType, names []string) []field {
	fields := make([]field, len(types))
	slot := 0
	for i, t := range types {
		fields[i] = field{slot: slot, format: formatOf(t)}
		if i < len(names) {
			fields[i].label = printable(names[i]) + "="
		}
		slot++
		if t == valueTypeV128 {
			slot++
		}
	}
	return fields
}

func (l *layout) shows(params []uint64) bool {
	const stderr = 2
	return !l.hidesStdio || api.DecodeI32(params[0]) > stderr
}

func (l *layout) appendParams(line []byte, mod api.Module, params []uint64) []byte {
	line = append(line, '(')
	line = appendFields(line, l.params, mod, params)
	return append(line, ')')
}

func (l *layout) appendResults(line []byte, mod api.Module, params, results []uint64) []byte {
	switch len(l.outputs) + len(l.results) {
	case 0:
		return line
	case 1:
		return appendFields(append(line, ' '), l.results, mod, results)
	}
	line = append(line, " ("...)
	for _, output := range l.outputs {
		line = append(line, output.label...)
		if succeeded := api.DecodeU32(results[0]) == 0; succeeded {
			line = output.format(line, mod, params[output.slot:])
		}
		line = append(line, ',')
	}
	line = appendFields(line, l.results, mod, results)
	return append(line, ')')
}

func appendFields(line []byte, fields []field, mod api.Module, slots []uint64) []byte {
	for i, f := range fields {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, f.label...)
		line = f.format(line, mod, slots[f.slot:])
	}
	return line
}

// valueTypeV128 takes two slots.
const valueTypeV128 api.ValueType = 0x7b

var numberFormats = map[api.ValueType]format{
	api.ValueTypeI32: int32Format,
	api.ValueTypeI64: int64Format,
	api.ValueTypeF32: func(line []byte, _ api.Module, slots []uint64) []byte {
		return strconv.AppendFloat(line, float64(api.DecodeF32(slots[0])), 'g', -1, 32)
	},
	api.ValueTypeF64: func(line []byte, _ api.Module, slots []uint64) []byte {
		return strconv.AppendFloat(line, api.DecodeF64(slots[0]), 'g', -1, 64)
	},
	valueTypeV128: func(line []byte, _ api.Module, slots []uint64) []byte {
		return fmt.Appendf(line, "%016x%016x", slots[0], slots[1])
	},
}

func formatOf(t api.ValueType) format {
	if number, ok := numberFormats[t]; ok {
		return number
	}
	return referenceFormat
}

func int32Format(line []byte, _ api.Module, slots []uint64) []byte {
	return strconv.AppendInt(line, int64(api.DecodeI32(slots[0])), 10)
}

func int64Format(line []byte, _ api.Module, slots []uint64) []byte {
	return strconv.AppendInt(line, int64(slots[0]), 10)
}

func referenceFormat(line []byte, _ api.Module, slots []uint64) []byte {
	return fmt.Appendf(line, "%016x", slots[0])
}

// printable returns a guest's text with Go's escapes for all that is not a visible character or a space.
func printable(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if !strconv.IsGraphic(r) || !utf8.ValidString(char) {
			char = strings.Trim(strconv.Quote(char), `"`)
		}
		out.WriteString(char)
		text = text[size:]
	}
	return out.String()
}

package precompiled

import (
	"encoding/binary"
	"reflect"

	"github.com/tamarack/tamarack/internal/format/wasm/validate"
)

// Each field of a validate.Usage is a slice of fixed-size values, and takes one
// section. The fields are found by reflection, so that a new one cannot be forgotten.

func encodeUsage(usage *validate.Usage) (sections [][]byte) {
	fields := reflect.ValueOf(usage).Elem()
	for i := range fields.NumField() {
		section, err := binary.Append(nil, binary.LittleEndian, fields.Field(i).Interface())
		if err != nil {
			panic(err) // the field is of another kind
		}
		sections = append(sections, section)
	}
	return sections
}

// decodeUsage fills in usage, and reports whether the sections have the right number and sizes.
func decodeUsage(usage *validate.Usage, sections [][]byte) bool {
	fields := reflect.ValueOf(usage).Elem()
	if len(sections) != fields.NumField() {
		return false
	}
	for i, section := range sections {
		field := fields.Field(i)
		elemSize := binary.Size(reflect.Zero(field.Type().Elem()).Interface())
		count := len(section) / elemSize
		field.Set(reflect.MakeSlice(field.Type(), count, count))
		n, err := binary.Decode(section, binary.LittleEndian, field.Interface())
		if err != nil || n != len(section) {
			return false
		}
	}
	return true
}

package failure

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"

	"github.com/tetratelabs/wazero/api"
)

// OfLink converts an error of instantiating that is about an import or a segment. Of several bad
// imports it reports the first. Other errors, such as those of a start function, stay as they are.
func OfLink(err error) error {
	switch err := err.(type) {
	case *tamarack.LinkError:
		return ofImport(err.Imports[0])
	case *tamarack.Trap:
		return ofSegment(err)
	}
	return err
}

func ofSegment(trap *tamarack.Trap) error {
	var kind string
	var index int
	_, err := fmt.Sscanf(trap.Unwrap().Error(), "%s segment %d:", &kind, &index)
	if err != nil {
		return trap
	}
	return fmt.Errorf("%s[%d]: %w", kind, index, Trap(trap.Code))
}

func ofImport(bad tamarack.BadImport) error {
	want := bad.Type
	var cause error
	switch {
	case bad.Err != nil:
		cause = bad.Err
	case bad.Given == nil:
		return fmt.Errorf("%q is not exported in module %q", bad.Name, bad.Module)
	case bad.Given.Kind != want.Kind:
		return fmt.Errorf("export %q in module %q is a %s, not a %s", bad.Name, bad.Module, kindName(bad.Given.Kind), kindName(want.Kind))
	default:
		cause = errors.New(mismatch(want, *bad.Given))
	}
	return fmt.Errorf("import %s[%s.%s]: %w", kindName(want.Kind), printable(bad.Module), printable(bad.Name), cause)
}

func kindName(kind wasm.ExternKind) string { return api.ExternTypeName(api.ExternType(kind)) }

// mismatch says why an export does not fit an import of its kind.
func mismatch(want, given tamarack.ExternType) string {
	switch want.Kind {
	case wasm.ExternFunc:
		return fmt.Sprintf("signature mismatch: %s != %s", shortSignature(want.Func), shortSignature(given.Func))
	case wasm.ExternTag:
		return fmt.Sprintf("tag type mismatch: %s != %s", shortSignature(want.Func), shortSignature(given.Func))
	case wasm.ExternGlobal:
		if want.Mutable != given.Mutable {
			return fmt.Sprintf("mutability mismatch: %t != %t", want.Mutable, given.Mutable)
		}
		return fmt.Sprintf("value type mismatch: %v != %v", want.Value, given.Value)
	case wasm.ExternTable:
		if want.Value != given.Value {
			return fmt.Sprintf("table type mismatch: %v != %v", want.Value, given.Value)
		}
		return limitsMismatch(want.Limits, given.Limits)
	}
	if want.Memory.Shared != given.Memory.Shared {
		return fmt.Sprintf("shared mismatch: %t != %t", want.Memory.Shared, given.Memory.Shared)
	}
	if !given.Memory.HasMax {
		const addressablePages = 1 << 16 // wazero's word for a memory without a maximum
		given.Memory.Max, given.Memory.HasMax = addressablePages, true
	}
	return limitsMismatch(want.Memory.Limits, given.Memory.Limits)
}

func limitsMismatch(want, given wasm.Limits) string {
	switch {
	case want.Min > given.Min:
		return fmt.Sprintf("minimum size mismatch: %d > %d", want.Min, given.Min)
	case given.HasMax && want.Max < given.Max:
		return fmt.Sprintf("maximum size mismatch: %d < %d", want.Max, given.Max)
	}
	return fmt.Sprintf("maximum size mismatch: %d, but actual has no max", want.Max)
}

// shortSignature prints a function type as in "i32i64_v", where v stands for no values.
func shortSignature(t tamarack.DefType) string {
	return joined(t.Params()) + "_" + joined(t.Results())
}

func joined(types []tamarack.ValType) string {
	if len(types) == 0 {
		return "v"
	}
	var b strings.Builder
	for _, t := range types {
		b.WriteString(t.String())
	}
	return b.String()
}

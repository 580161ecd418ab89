package failure

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/wasm"

	"github.com/tetratelabs/wazero/internal/definition"
)

const (
	magic   = "\x00asm"
	version = "\x01\x00\x00\x00"
)

var (
	errMagic   = errors.New("invalid magic number")
	errShared  = errors.New("section memory: shared memory requested but threads feature not enabled")
	errVersion = errors.New("invalid version header")
)

// CheckHeader fails unless a module starts as the binary format does. Call it before
// compiling, because Tamarack would take the text format too.
func CheckHeader(module []byte) error {
	switch {
	case !bytes.HasPrefix(module, []byte(magic)):
		return errMagic
	case !bytes.HasPrefix(module, []byte(magic+version)):
		return errVersion
	}
	return nil
}

// OfCompile converts the error of compiling a module. A fault in the header and a disabled
// feature get wazero's words. Any other fault keeps Tamarack's, which also give its place.
func OfCompile(err error) error {
	fault, ok := errors.AsType[*tamarack.ValidationError](err)
	switch {
	case !ok:
		return err
	case fault.Feature == wasm.Threads && fault.Func < 0:
		return errShared
	case fault.Feature != 0:
		return errors.New(strings.Replace(fault.Error(), fault.Message, disabled(fault), 1))
	case !fault.Malformed:
		return err
	case fault.Line != 0 || fault.Offset < uint32(len(magic)): // With a line, it was read as text.
		return errMagic
	case fault.Offset < uint32(len(magic+version)):
		return errVersion
	}
	return err
}

// disabled rewords the message of a fault that is the use of a feature.
func disabled(fault *tamarack.ValidationError) string {
	_, construct, _ := strings.Cut(fault.Message, ": found ")
	core := definition.CoreFeatures(fault.Feature)
	switch {
	case fault.Feature == wasm.LegacyExceptions:
		return fmt.Sprintf("legacy exception handling instruction %s not supported; recompile with wasm-opt --translate-to-exnref", construct)
	case core == 0:
		return fmt.Sprintf("%s invalid as feature %q is not part of wazero's API", construct, fault.Feature)
	}
	return fmt.Sprintf("%s invalid as feature %q is disabled", construct, core)
}

package validate_test

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/script"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/testing/testenv"
)

// TestSpec holds every module of the official suite to what the suite says of it.
// Malformed text is left to the text parser's tests.
func TestSpec(t *testing.T) {
	suite := os.DirFS(testenv.Spec(t))
	var valid, invalid, malformed, superseded int
	err := fs.WalkDir(suite, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".wast" {
			return err
		}
		source, err := fs.ReadFile(suite, name)
		if err != nil {
			return err
		}
		commands, err := script.Parse(source)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for _, command := range commands {
			var fault error
			switch kind := command.Kind; {
			case command.Module == nil, kind == script.AssertMalformedCustom, kind == script.AssertInvalidCustom:
			case kind == script.AssertMalformed && !command.Module.IsBinary:
			case kind == script.AssertMalformed:
				malformed++
				fault = expectRejection[*binary.Error](t, command)
			case kind == script.AssertInvalid && isSuperseded(name, command.Text):
				superseded++
			case kind == script.AssertInvalid:
				invalid++
				fault = expectRejection[*validate.Error](t, command)
			default:
				valid++
				fault = expectValid(t, command.Module)
			}
			if fault != nil {
				t.Errorf("%s:%d: %s %q: %v", name, command.Line, command.Kind, command.Text, fault)
			}
		}
		return nil
	})
	if err != nil || valid == 0 || invalid == 0 || malformed == 0 {
		t.Errorf("the suite was not read whole: %v", err)
	}
	t.Logf("%d valid, %d invalid and %d malformed modules; %d superseded assertions skipped", valid, invalid, malformed, superseded)
}

// isSuperseded reports whether Wasm 3.0 allows what the threads proposal forbade.
func isSuperseded(file, message string) bool {
	return strings.HasPrefix(file, "proposals/threads/") && slices.Contains([]string{"multiple memories", "multiple tables"}, message)
}

func expectValid(t *testing.T, module *script.Module) error {
	data, err := module.Binary()
	if err != nil {
		return err
	}
	m, err := load(t, data)
	if err != nil {
		return err
	}
	return roundTrip(t, m.Module)
}

func expectRejection[E error](t *testing.T, command script.Command) error {
	data, err := command.Module.Binary()
	if err != nil {
		return err
	}
	_, err = load(t, data)
	if err == nil {
		return errors.New("the module was accepted")
	}
	if _, ok := errors.AsType[E](err); ok && strings.Contains(err.Error(), command.Text) {
		return nil
	}
	return err
}

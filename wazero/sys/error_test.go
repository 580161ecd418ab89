package sys_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/tetratelabs/wazero/sys"
)

func TestExitError(t *testing.T) {
	for _, c := range []struct {
		code  uint32
		text  string
		cause error
	}{
		{0, "module closed with exit_code(0)", nil},
		{3, "module closed with exit_code(3)", nil},
		{sys.ExitCodeContextCanceled, "module closed with context canceled", context.Canceled},
		{sys.ExitCodeDeadlineExceeded, "module closed with context deadline exceeded", context.DeadlineExceeded},
	} {
		exit := sys.NewExitError(c.code)
		if exit.ExitCode() != c.code || exit.Error() != c.text {
			t.Errorf("%#x gives the code %#x and %q", c.code, exit.ExitCode(), exit)
		}
		wrapped := fmt.Errorf("calling: %w", exit)
		if !errors.Is(wrapped, sys.NewExitError(c.code)) || errors.Is(wrapped, sys.NewExitError(9)) || exit.Is(nil) {
			t.Errorf("%v does not match by its code", exit)
		}
		for _, cause := range []error{context.Canceled, context.DeadlineExceeded} {
			if got := errors.Is(wrapped, cause); got != (cause == c.cause) {
				t.Errorf("errors.Is(%v, %v) = %v", exit, cause, got)
			}
		}
	}
}

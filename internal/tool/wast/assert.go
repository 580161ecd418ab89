package wast

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/format/wasm/script"
)

// assert runs an assertion. One that expects a fault holds if the fault is of the right
// kind. Messages are compared only for traps and link errors: the others vary between engines.
func (r *runner) assert(c *script.Command) error {
	switch c.Kind {
	case script.AssertReturn:
		results, err := r.act(c.Action)
		if err == nil && !slices.EqualFunc(results, c.Results, result.matches) {
			return fmt.Errorf("expected %v, got %v", c.Results, results)
		}
		return err
	case script.AssertMalformed, script.AssertInvalid, script.AssertMalformedCustom, script.AssertInvalidCustom:
		return r.assertRejected(c)
	}
	outcome, err := r.attempt(c)
	switch c.Kind {
	case script.AssertException:
		if _, thrown := errors.AsType[*tamarack.Exception](err); thrown {
			return nil
		}
		return unexpected("an exception", outcome, err)
	case script.AssertUnlinkable:
		if isLinkError(err, c.Text) {
			return nil
		}
		return unexpected(fmt.Sprintf("the link error %q", c.Text), outcome, err)
	}
	if isExpectedTrap(err, c) {
		return nil
	}
	return unexpected(fmt.Sprintf("the trap %q", c.Text), outcome, err)
}

func isLinkError(err error, expected string) bool {
	link, ok := errors.AsType[*tamarack.LinkError](err)
	return ok && slices.ContainsFunc(link.Imports, func(bad tamarack.BadImport) bool {
		return agrees(linkMessage(bad), expected)
	})
}

// isExpectedTrap reports whether err satisfies an assert_trap or an assert_exhaustion.
func isExpectedTrap(err error, c *script.Command) bool {
	trap, ok := errors.AsType[*tamarack.Trap](err)
	if !ok || !agrees(trap.Code.Error(), c.Text) {
		return false
	}
	return c.Kind == script.AssertTrap || trap.Code == tamarack.TrapStackExhausted
}

// attempt runs an action or instantiates a module, and says what came of it if
// that did not fail.
func (r *runner) attempt(c *script.Command) (outcome any, err error) {
	if c.Action != nil {
		return r.act(c.Action)
	}
	m, err := r.compile(c.Module)
	if err == nil {
		_, err = r.instantiate(m)
	}
	return "an instance", err
}

func unexpected(expected string, outcome any, err error) error {
	if err != nil {
		outcome = err
	}
	return fmt.Errorf("expected %s, got %v", expected, outcome)
}

// agrees reports whether message is the expected one. A script may cut a message short,
// or add an index to it.
func agrees(message, expected string) bool {
	return strings.HasPrefix(message, expected) || message == strings.TrimRight(expected, " 0123456789")
}

func linkMessage(bad tamarack.BadImport) string {
	if bad.Given == nil {
		return "unknown import"
	}
	return "incompatible import type"
}

func (r *runner) assertRejected(c *script.Command) error {
	encoded, err := encode(c.Module)
	malformed := err != nil
	if err == nil {
		err = r.store.Engine().Validate(r.ctx, encoded)
		fault, ok := errors.AsType[*tamarack.ValidationError](err)
		if !ok {
			return unexpected(fmt.Sprintf("%q", c.Text), "a valid module", err)
		}
		malformed = fault.Malformed
	}
	switch {
	case c.Kind == script.AssertMalformed && !malformed:
		return fmt.Errorf("expected %q, but the module is only invalid: %w", c.Text, err)
	case c.Kind == script.AssertInvalid && malformed:
		return fmt.Errorf("expected %q, but the module is malformed: %w", c.Text, err)
	}
	// An annotation is checked as the text is parsed, for either kind of fault.
	return nil
}

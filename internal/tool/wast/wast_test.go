package wast

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
)

const subject = `(module (func (export "one") (result i32) i32.const 1) (func (export "trap") unreachable)` +
	` (func (export "same") (param externref) (result externref) local.get 0) (func (export "f32") (param f32))` +
	` (func (export "i31") (result anyref) (ref.i31 (i32.const 0))))` + "\n"

func TestWrongAssertionsFail(t *testing.T) {
	engine := newEngine(t, tamarack.Config{})
	for command, want := range map[string]string{
		`(assert_return (invoke "one") (i32.const 2))`:                        "assert_return: expected [(i32.const 2)], got [(i32.const 1)]",
		`(assert_return (invoke "one") (i64.const 1))`:                        "expected [(i64.const 1)]",
		`(assert_return (invoke "one"))`:                                      "expected []",
		`(assert_return (invoke "one") (either (i32.const 0) (i32.const 2)))`: "got [(i32.const 1)]",
		`(assert_return (invoke "trap"))`:                                     "unreachable",
		`(assert_return (invoke "absent"))`:                                   "no such export",
		`(assert_return (invoke $absent "one") (i32.const 1))`:                `there is no instance "$absent"`,
		`(assert_return (invoke "f32" (f64.const 1)))`:                        "argument 0: expected f32",
		`(assert_return (invoke "same" (ref.extern 1)) (ref.extern 2))`:       "got [(ref.extern 1)]",
		`(assert_return (invoke "same" (ref.extern 0)) (ref.null extern))`:    "got [(ref.extern 0)]",
		`(assert_return (invoke "same" (ref.null extern)) (ref.null func))`:   "got [(ref.null extern)]",
		`(assert_return (invoke "same" (ref.null extern)) (ref.extern))`:      "got [(ref.null extern)]",
		`(assert_return (invoke "i31") (ref.struct))`:                         "got [(ref.i31)]",
		`(assert_trap (invoke "one") "unreachable")`:                          "got [(i32.const 1)]",
		`(assert_trap (invoke "trap") "integer overflow")`:                    `expected the trap "integer overflow"`,
		`(assert_trap (module) "unreachable")`:                                "got an instance",
		`(assert_exhaustion (invoke "trap") "unreachable")`:                   "expected the trap",
		`(assert_exception (invoke "trap"))`:                                  "expected an exception",
		`(assert_invalid (module) "x")`:                                       "got a valid module",
		`(assert_invalid (module quote "(fun)") "x")`:                         "the module is malformed",
		`(assert_malformed (module (func drop)) "x")`:                         "only invalid",
		`(assert_unlinkable (module (import "a" "b" (func))) "incompatible")`: "expected the link error",
		`(invoke "trap")`: "action: ",
	} {
		report := Run(t.Context(), engine, "t.wast", []byte(subject+command), Options{})
		if report.Passed != 0 || report.Failed != 1 {
			t.Errorf("%s: %+v", command, report)
		} else if got := report.Failures[0].Error(); !strings.HasPrefix(got, "t.wast:2: ") || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestWhatCannotRunFails(t *testing.T) {
	const assertion = `(assert_return (invoke "one") (i32.const 1))`
	engine := newEngine(t, tamarack.Config{})
	refuse := Options{Reload: func(*tamarack.Module) (*tamarack.Module, error) { return nil, errors.New("refused") }}
	done, cancel := context.WithCancel(t.Context())
	cancel()
	for name, report := range map[string]Report{
		"after a bad module": Run(t.Context(), engine, "", []byte(subject+"(module (func drop))"+assertion), Options{}),
		"reload fails":       Run(t.Context(), engine, "", []byte(subject+assertion), refuse),
		"cancelled":          Run(done, engine, "", []byte(subject+assertion), Options{}),
	} {
		if report.Passed != 0 || report.Failed != 2 {
			t.Errorf("%s: %+v", name, report)
		}
	}
}

func TestFaultsInTextHaveTheirPlace(t *testing.T) {
	engine := newEngine(t, tamarack.Config{})
	for src, want := range map[string]string{
		"(module)\n(assert_nothing)":           "t.wast:2:2: unexpected token",
		"(module) (module (func nope))":        "t.wast:1:24: unknown operator nope",
		"(module) (module (func drop))":        "t.wast:1:24: type mismatch",
		"\n (module definition\n (func drop))": "t.wast:3:8: type mismatch",
		"(func nop)\n(func drop)":              "t.wast:2:7: type mismatch",
		"\n(module quote \"(func nope)\")":     "t.wast:2: module: in the quoted text at 1:7: unknown operator nope",
		"\n(module quote \"(func drop)\")":     "t.wast:2: module: invalid module: function 0",
	} {
		for _, saved := range []string{src, "\ufeff" + strings.ReplaceAll(src+"\n", "\n", "\r\n")} {
			report := Run(t.Context(), engine, "t.wast", []byte(saved), Options{})
			if report.Failed != 1 || !strings.HasPrefix(report.Failures[0].Error(), want) {
				t.Errorf("%q: got %v, want %s", saved, report.Failures, want)
			}
		}
	}
}

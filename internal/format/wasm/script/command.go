// Package script parses .wast scripts, the format of the official test suite. A script is a list of
// commands that define modules, call their exports and assert what happens. This package runs none.
//
// command.go, module.go and value.go describe a parsed script. parse.go parses the commands, and
// parse_value.go their arguments and expected results.
package script

// A Kind tells commands apart.
type Kind uint8

// The kinds of command, with the fields of Command that each sets.
const (
	Instantiate           Kind = iota // (module ...): Module and its Name; defines and instantiates
	Define                            // (module definition ...): Module and its Name
	Instance                          // (module instance $Name $Definition)
	Register                          // (register "Text" $Name)
	Do                                // a bare (invoke ...) or (get ...): Action
	AssertReturn                      // Action, Results
	AssertTrap                        // Action, or else a Module to instantiate; Text
	AssertExhaustion                  // Action, Text
	AssertException                   // Action
	AssertMalformed                   // Module, Text
	AssertInvalid                     // Module, Text
	AssertUnlinkable                  // Module, Text
	AssertMalformedCustom             // Module, Text
	AssertInvalidCustom               // Module, Text
)

var keywords = [...]string{
	Instantiate:           "module",
	Define:                "module definition",
	Instance:              "module instance",
	Register:              "register",
	Do:                    "action",
	AssertReturn:          "assert_return",
	AssertTrap:            "assert_trap",
	AssertExhaustion:      "assert_exhaustion",
	AssertException:       "assert_exception",
	AssertMalformed:       "assert_malformed",
	AssertInvalid:         "assert_invalid",
	AssertUnlinkable:      "assert_unlinkable",
	AssertMalformedCustom: "assert_malformed_custom",
	AssertInvalidCustom:   "assert_invalid_custom",
}

func (k Kind) String() string { return keywords[k] }

// IsAssertion reports whether k is one of the assert_ commands.
func (k Kind) IsAssertion() bool { return k >= AssertReturn }

// A Command is one step of a script. Identifiers are without their $; an empty
// one that refers to a module means the latest.
type Command struct {
	Kind       Kind
	Line       int
	Name       string // the identifier that the command binds, or that Register refers to
	Definition string // the module that Instance instantiates
	Module     *Module
	Action     *Action
	Results    []Value
	Text       string // the expected message, or the name to register under
}

// An Action calls an exported function or, with Get, reads an exported global.
type Action struct {
	Get      bool
	Instance string // empty for the latest
	Export   string
	Args     []Value
}

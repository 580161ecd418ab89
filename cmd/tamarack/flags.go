package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/base/budget"
)

// A choice is a flag whose value is one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return strings.Join(c.words, "|") }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.words, word) {
		last := len(c.words) - 1
		return fmt.Errorf("expected %s or %s", strings.Join(c.words[:last], ", "), c.words[last])
	}
	*c.value = T(word)
	return nil
}

func addChoice[T ~string](cmd *cobra.Command, value *T, name, usage string, words ...string) {
	cmd.Flags().Var(choice[T]{value, words}, name, usage)
	must(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func addEngine(cmd *cobra.Command, config *tamarack.Config) {
	config.Backend = tamarack.Backends()[0]
	cmd.Flags().BoolVar(&config.Checked, "checked", false, "use explicit checks in place of signals, as on systems other than Linux")
	addChoice(cmd, &config.Backend, "engine", "what runs the code", string(tamarack.Native), string(tamarack.Interpreter))
}

// addSemantics adds the flags that change what code does. A compiled file runs only
// with those that it was compiled with, though with any amount of fuel.
func addSemantics(cmd *cobra.Command, config *tamarack.Config, fuelUsage, deterministicUsage string) {
	cmd.Flags().Func("fuel", fuelUsage, func(value string) error {
		fuel, err := strconv.ParseUint(value, 10, 64)
		if err != nil || fuel == 0 {
			return errors.New("expected a positive whole number, such as 1000000")
		}
		config.Fuel = fuel
		return nil
	})
	cmd.Flags().BoolVar(&config.Deterministic, "deterministic", false, deterministicUsage)
}

// addSize adds a flag for a number of bytes. Memories grow in powers of two, and so
// 64M means 64MiB.
func addSize(cmd *cobra.Command, name, usage string, set func(size uint64)) {
	cmd.Flags().Func(name, usage, func(value string) error {
		size, err := units.RAMInBytes(value)
		if err != nil || size <= 0 {
			return errors.New("expected a positive size, such as 65536, 64MiB or 2G")
		}
		set(uint64(size))
		return nil
	})
}

// compileMemory is the value of --max-compile-memory, or zero for the default. It is global
// because it applies to every step of the one command that a process runs, from parsing on.
var compileMemory budget.Limit

func addCompileMemory(cmd *cobra.Command) {
	addSize(cmd, "max-compile-memory", "refuse a module that takes more than `SIZE` to read or compile (default 1GiB)",
		func(size uint64) { compileMemory = budget.Limit(size) })
}

// newEngine returns an engine that heeds --max-compile-memory.
func newEngine(config tamarack.Config) (*tamarack.Engine, error) {
	config.CompileMemory = uint64(compileMemory)
	return tamarack.NewEngine(config)
}

func addOutput(cmd *cobra.Command, path *string, usage string) {
	cmd.Flags().StringVarP(path, "output", "o", "", usage)
}

// must is for mistakes in declaring flags.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func someFiles(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("FILE is missing")
	}
	return nil
}

func oneFile(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("expected one FILE, but got %q", args)
	}
	return someFiles(cmd, args)
}

// completeFiles offers the files that have one of the extensions.
func completeFiles(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

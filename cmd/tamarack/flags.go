package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack"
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
		return fmt.Errorf("expected %s", strings.Join(c.words, " or "))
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

package main

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/translate"
)

// addSemantics adds the flags that change what code does. A compiled file runs only
// with those that it was compiled with, though with any amount of fuel.
func addSemantics(cmd *cobra.Command, config *tamarack.Config, fuelUsage, deterministicUsage string) {
	cmd.Flags().Func("fuel", fuelUsage, func(value string) (err error) {
		if config.Fuel, err = strconv.ParseUint(value, 10, 64); err != nil || config.Fuel == 0 {
			return errors.New("expected a positive whole number, such as 1000000")
		}
		return nil
	})
	cmd.Flags().BoolVar(&config.Deterministic, "deterministic", false, deterministicUsage)
}

func semanticsOf(config tamarack.Config) translate.Semantics {
	return translate.Semantics{Fuel: config.Fuel != 0, Deterministic: config.Deterministic}
}

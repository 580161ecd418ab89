package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/profile"
)

// startProfile profiles an engine until write is called, unless path is empty.
func startProfile(engine *tamarack.Engine, path string, from input) (write func() error, err error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	// A long run should not be wasted on a mistyped name.
	_, err = os.Stat(filepath.Dir(path))
	if err := cmp.Or(err, checkOutput(path, from), checkBinaryOutput(path)); err != nil {
		return nil, fmt.Errorf("cannot write the profile: %w", err)
	}
	recording, err := profile.Start(engine)
	if err != nil {
		return nil, err
	}
	return func() error { return writeOutput(path, from, recording.Stop) }, nil
}

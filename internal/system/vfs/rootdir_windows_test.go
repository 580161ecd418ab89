package vfs

import (
	"errors"
	"os"
	"testing"
)

func TestWindowsSpellingsAreRefused(t *testing.T) {
	folder := t.TempDir()
	dir, err := OpenHost(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = dir.Close() }()
	for _, name := range []string{"NUL", "nul", "CON", "COM1", "LPT1", "AUX ", "CONOUT$", "C:", "C:name", "name:stream", `a\b`, `..\name`, `\\.\NUL`} {
		if err := (Path{Base: dir, Name: name}).Mkdir(); !errors.Is(err, errEscape) {
			t.Errorf("making %q gives %v", name, err)
		}
		if _, err := (Path{Base: dir, Name: name}).Stat(); !errors.Is(err, errEscape) {
			t.Errorf("examining %q gives %v", name, err)
		}
	}
	if entries, err := os.ReadDir(folder); len(entries) != 0 || err != nil {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
}

//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tamarack/tamarack/internal/format/wasm/binary"
	"github.com/tamarack/tamarack/internal/format/wasm/wat"
)

// copyAPIPaths makes a module of the package apipaths, with its guests in the binary format.
func copyAPIPaths(ctx context.Context, w *workspace) error {
	if err := os.CopyFS(w.source("."), os.DirFS(filepath.Join(w.checkout, "bench", "dropin", "apipaths"))); err != nil {
		return err
	}
	paths, err := os.ReadFile(w.source("paths.wat"))
	if err != nil {
		return err
	}
	guests := map[string]string{
		"paths":  string(paths),
		"small":  sizedGuest(1, 0, 1),
		"medium": sizedGuest(17, 32<<10, 100),
		"large":  sizedGuest(256, 2<<20, 3000),
	}
	for name, text := range guests {
		guest, err := assemble(text)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := os.WriteFile(w.source(name+".wasm"), guest, 0o666); err != nil {
			return err
		}
	}
	if _, err := goCommand(ctx, w.source("."), nil, "mod", "init", "apipaths"); err != nil {
		return err
	}
	return os.WriteFile(w.source("go.sum"), nil, 0o666)
}

func assemble(text string) ([]byte, error) {
	module, err := wat.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return binary.Encode(module), nil
}

// sizedGuest returns a module with its data at the end of its memory, and all its functions in
// a table. Its export "run" writes 42 at address 0, after a call to the first of them.
func sizedGuest(pages, dataBytes, functions int) string {
	var text strings.Builder
	fmt.Fprintf(&text, `(module (memory (export "memory") %d)`, pages)
	if dataBytes > 0 {
		fmt.Fprintf(&text, `(data (i32.const %d) "%s")`, pages<<16-dataBytes, strings.Repeat("x", dataBytes))
	}
	text.WriteString("(table funcref (elem")
	for i := range functions {
		fmt.Fprint(&text, " ", i)
	}
	text.WriteString("))")
	for i := range functions {
		fmt.Fprintf(&text, `
			(func (param $n i32) (result i32) (local $hash i32)
				(loop $next
					(local.set $hash (i32.add (i32.mul (local.get $hash) (i32.const %d)) (i32.load offset=8 (local.get $n))))
					(i32.store offset=64 (local.get $n) (local.get $hash))
					(br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
				(local.get $hash))`, 2*i+31)
	}
	text.WriteString(`
		(func (export "run")
			(drop (call_indirect (param i32) (result i32) (i32.const 16) (i32.const 0)))
			(i32.store (i32.const 0) (i32.const 42))))`)
	return text.String()
}

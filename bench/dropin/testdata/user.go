// This is a user's program, which knows only wazero. It runs the WASI command that it is given.
package main

import (
	"context"
	"log"
	"os"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	// Every public package must build with the version of Tamarack that the drop-in requires.
	_ "github.com/tetratelabs/wazero/experimental/logging"
	_ "github.com/tetratelabs/wazero/experimental/sock"
	_ "github.com/tetratelabs/wazero/experimental/sysfs"
	_ "github.com/tetratelabs/wazero/experimental/table"
	_ "github.com/tetratelabs/wazero/experimental/wazerotest"
	_ "github.com/tetratelabs/wazero/imports/assemblyscript"
	_ "github.com/tetratelabs/wazero/imports/emscripten"
)

func main() {
	ctx := context.Background()
	guest, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	r := wazero.NewRuntime(ctx)
	defer r.Close(ctx)
	wasi_snapshot_preview1.MustInstantiate(ctx, r)
	if _, err := r.InstantiateWithConfig(ctx, guest, wazero.NewModuleConfig().WithStdout(os.Stdout)); err != nil {
		log.Fatal(err)
	}
}

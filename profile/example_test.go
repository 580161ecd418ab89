package profile_test

import (
	"context"
	"log"
	"os"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/profile"
	"github.com/tamarack/tamarack/wasi"
)

// Profile a WASI command, for "go tool pprof cpu.pprof".
func Example() {
	ctx := context.Background()
	source, err := os.ReadFile("guest.wasm")
	if err != nil {
		log.Fatal(err)
	}
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	module, err := engine.Compile(ctx, source)
	if err != nil {
		log.Fatal(err)
	}
	file, err := os.Create("cpu.pprof")
	if err != nil {
		log.Fatal(err)
	}

	recording, err := profile.Start(engine)
	if err != nil {
		log.Fatal(err)
	}
	if err := wasi.Run(ctx, module, wasi.Config{Stdout: os.Stdout}); err != nil {
		log.Print(err) // the profile is still worth having
	}
	if err := recording.Stop(file); err != nil {
		log.Fatal(err)
	}
	if err := file.Close(); err != nil {
		log.Fatal(err)
	}
}

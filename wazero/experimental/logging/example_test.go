package logging_test

import (
	"context"
	"log"
	"os"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/experimental/logging"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

func ExampleNewLoggingListenerFactory() {
	guest, err := tamarack.Assemble([]byte(`(module $guest
		(import "wasi_snapshot_preview1" "clock_time_get" (func $time (param i32 i64 i32) (result i32)))
		(memory (export "memory") 1)
		(func $now (param $clock i32) (result i64)
			(drop (call $time (local.get $clock) (i64.const 0) (i32.const 8)))
			(i64.load (i32.const 8)))
		(func $main (export "_start") (drop (call $now (i32.const 0)))))`))
	if err != nil {
		log.Fatal(err)
	}

	// The modules that are compiled with this context are logged.
	ctx := experimental.WithFunctionListenerFactory(context.Background(), logging.NewLoggingListenerFactory(os.Stdout))
	r := wazero.NewRuntime(ctx)
	defer func() { _ = r.Close(ctx) }()
	wasi_snapshot_preview1.MustInstantiate(ctx, r)
	if _, err := r.Instantiate(ctx, guest); err != nil {
		log.Fatal(err)
	}
	// Output:
	// --> guest.main()
	// 	--> guest.now(clock=0)
	// 		==> wasi_snapshot_preview1.clock_time_get(id=realtime,precision=0)
	// 		<== (timestamp=1640995200000000000,errno=ESUCCESS)
	// 	<-- 1640995200000000000
	// <--
}

// Hostfuncs embeds a guest that calls back into Go, and handles the three ways
// in which a call can fail: a trap, a host function's error and a deadline.
//
//	go run ./examples/hostfuncs
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/tamarack/tamarack"
)

//go:embed guest.wat
var guest []byte

var (
	prices         = map[uint32]uint64{1: 120, 2: 80, 3: 250}
	errUnknownItem = errors.New("unknown item")
)

func price(_ *tamarack.Caller, item uint32) (uint64, error) {
	price, ok := prices[item]
	if !ok {
		return 0, fmt.Errorf("item %d: %w", item, errUnknownItem)
	}
	return price, nil
}

// logText takes a string from the guest's memory. The guest chooses the address
// and the size, which ReadString checks, and the text, which is quoted.
func logText(caller *tamarack.Caller, address, size uint32) error {
	text, err := tamarack.ReadString(caller, address, size)
	if err != nil {
		return err // the guest traps
	}
	fmt.Printf("guest: %q\n", text)
	return nil
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	engine, err := tamarack.NewEngine(tamarack.Config{})
	if err != nil {
		return err
	}
	module, err := engine.Compile(ctx, guest)
	if err != nil {
		return err
	}
	var imports tamarack.Imports
	imports.Define("host", "price", tamarack.HostFunc1(price))
	imports.Define("host", "log", tamarack.HostProc2(logText))
	instance, err := module.Instantiate(ctx, &imports)
	if err != nil {
		return err
	}
	defer instance.Close()

	mean, err := tamarack.Func1[uint32, uint64](instance, "mean")
	if err != nil {
		return err
	}
	for _, count := range []uint32{0, 4, 3} {
		result, err := mean(ctx, count)
		var trap *tamarack.Trap
		switch {
		case errors.As(err, &trap):
			fmt.Printf("mean(%d) trapped in %s: %v\n", count, trap.Stack[0].Name(), trap.Code)
		case errors.Is(err, errUnknownItem):
			fmt.Printf("mean(%d) asked for an unknown item\n", count)
		case err != nil:
			return err
		default:
			fmt.Printf("mean(%d) = %d\n", count, result)
		}
	}

	spin, err := tamarack.Proc0(instance, "spin")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	if err := spin(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	fmt.Println("spin() ran out of time")
	return nil
}

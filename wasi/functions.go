package wasi

import (
	"sync"

	"github.com/tamarack/tamarack"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/internal/system/preview1"
	"github.com/tamarack/tamarack/wasm"
)

// functions returns the imports that all guests share. Each function finds the state of
// its guest through its caller.
var functions = sync.OnceValue(func() *tamarack.Imports {
	imports := new(tamarack.Imports)
	for i := range preview1.Functions {
		f := &preview1.Functions[i]
		imports.Define(preview1.Module, f.Name, newPreview1Func(f))
	}
	imports.Define(spawnModule, spawnName, newSpawnFunc())
	return imports
})

func newPreview1Func(f *preview1.Function) *tamarack.HostFunc {
	host := tamarack.NewRawHostFunc(Function{f}.Type(), func(c *tamarack.Caller, slots []uint64) error {
		return guestKey.Get(c).call(c, f, slots)
	})
	store.Unseal(host).Brief = f.Brief
	return host
}

func newSpawnFunc() *tamarack.HostFunc {
	i32 := []tamarack.ValType{tamarack.I32}
	return tamarack.NewRawHostFunc(tamarack.FuncType(i32, i32), func(c *tamarack.Caller, slots []uint64) error {
		id, err := guestKey.Get(c).spawn(c, uint32(slots[0]))
		slots[0] = uint64(uint32(id))
		return err
	})
}

// valTypes converts a list of i32 and i64.
func valTypes(types []wasm.ValType) []tamarack.ValType {
	converted := make([]tamarack.ValType, len(types))
	for i, t := range types {
		converted[i] = tamarack.I32
		if t == wasm.I64 {
			converted[i] = tamarack.I64
		}
	}
	return converted
}

// call runs f, and stores its result or returns the error that ends the guest.
func (g *guest) call(c *tamarack.Caller, f *preview1.Function, slots []uint64) error {
	errno, err := f.Call(c, g.process, (*store.Caller)(c).MemoryBytes(), slots)
	survivable := err == preview1.ErrTableFull && !g.limits.StopAtLimit
	if err == nil || survivable {
		slots[0] = uint64(errno)
		return nil
	}
	return endGuest(err, g.maxDescriptors, g.threads)
}

// endGuest returns the public form of an error with which a function has ended its guest. An
// exit also ends the guest's threads, which may be nil.
func endGuest(err error, maxDescriptors int, threads *threadGroup) error {
	if err == preview1.ErrClosed {
		return closedError{}
	}
	if err == preview1.ErrTableFull {
		return limitError(tamarack.ResourceDescriptors, maxDescriptors, maxDescriptors+1)
	}
	if status, ok := err.(preview1.Exit); ok {
		err = &tamarack.ExitError{Code: uint32(status)}
		if threads != nil {
			threads.end(err)
		}
	}
	return err
}

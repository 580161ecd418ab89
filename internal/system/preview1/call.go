package preview1

import (
	"cmp"
	"math"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/stream"
	"github.com/tamarack/tamarack/wasm"
)

// A call is one use of a function. It is passed by value, so that it stays
// off the heap.
type call struct {
	*Process
	stop stream.Interrupt
	mem  memory
}

// A Function is one call of the interface.
type Function struct {
	Name    string
	Params  []wasm.ValType
	Results []wasm.ValType
	run     func(c call, args []uint64) error
	// instant is set if the function neither waits nor uses a descriptor, so that
	// Close need not wait for it.
	instant bool
}

// Call runs f with one argument a slot and returns its result. An error ends
// the guest: it is an [Exit], [ErrClosed] or that of stop. The exception is
// [ErrTableFull], which comes with the result for a guest that is to go on.
func (f *Function) Call(stop stream.Interrupt, p *Process, mem []byte, args []uint64) (abi.Errno, error) {
	if p.Closed() {
		return 0, ErrClosed
	}
	var err error
	if f.instant {
		err = f.run(call{p, stop, mem}, args)
	} else {
		err = f.runCounted(call{p, stop, mem}, args)
	}
	if err == nil {
		return abi.Success, nil
	}
	switch _, exit := err.(Exit); {
	case exit:
		return 0, err
	case err == abi.ECANCELED:
		return 0, cmp.Or(stop.Err(), ErrClosed)
	case err == ErrTableFull:
		return abi.EMFILE, err
	}
	return abi.ErrnoOf(err), nil
}

// runCounted makes Close wait for the call, however that ends.
func (f *Function) runCounted(c call, args []uint64) error {
	open := c.enter()
	defer c.leave()
	if !open {
		return abi.ECANCELED
	}
	err := f.run(c, args)
	if err == abi.EBADF && c.Closed() { // Close took the descriptor away
		return abi.ECANCELED
	}
	return err
}

func (f Function) asInstant() Function {
	f.instant = true
	return f
}

func (f Function) withoutResult() Function {
	f.Results = nil
	return f
}

// The adapters below take a function's wasm type from its Go type.

type slot interface{ ~uint32 | ~uint64 }

func param[T slot]() wasm.ValType {
	if uint64(^T(0)) == math.MaxUint32 {
		return wasm.I32
	}
	return wasm.I64
}

func function(name string, run func(call, []uint64) error, params ...wasm.ValType) Function {
	return Function{Name: name, Params: params, Results: []wasm.ValType{wasm.I32}, run: run}
}

func func0(name string, f func(call) error) Function {
	return function(name, func(c call, _ []uint64) error {
		return f(c)
	})
}

func func1[A slot](name string, f func(call, A) error) Function {
	return function(name, func(c call, s []uint64) error {
		return f(c, A(s[0]))
	}, param[A]())
}

func func2[A, B slot](name string, f func(call, A, B) error) Function {
	return function(name, func(c call, s []uint64) error {
		return f(c, A(s[0]), B(s[1]))
	}, param[A](), param[B]())
}

func func3[A, B, C slot](name string, f func(call, A, B, C) error) Function {
	return function(name, func(c call, s []uint64) error {
		return f(c, A(s[0]), B(s[1]), C(s[2]))
	}, param[A](), param[B](), param[C]())
}

func func4[A, B, C, D slot](name string, f func(call, A, B, C, D) error) Function {
	return function(name, func(c call, s []uint64) error {
		return f(c, A(s[0]), B(s[1]), C(s[2]), D(s[3]))
	}, param[A](), param[B](), param[C](), param[D]())
}

func func5[A, B, C, D, E slot](name string, f func(call, A, B, C, D, E) error) Function {
	return function(name, func(c call, s []uint64) error {
		return f(c, A(s[0]), B(s[1]), C(s[2]), D(s[3]), E(s[4]))
	}, param[A](), param[B](), param[C](), param[D](), param[E]())
}

func func6[A, B, C, D, E, F slot](name string, f func(call, A, B, C, D, E, F) error) Function {
	return function(name, func(c call, s []uint64) error {
		return f(c, A(s[0]), B(s[1]), C(s[2]), D(s[3]), E(s[4]), F(s[5]))
	}, param[A](), param[B](), param[C](), param[D](), param[E](), param[F]())
}

func func7[A, B, C, D, E, F, G slot](name string, f func(call, A, B, C, D, E, F, G) error) Function {
	return function(name, func(c call, s []uint64) error {
		return f(c, A(s[0]), B(s[1]), C(s[2]), D(s[3]), E(s[4]), F(s[5]), G(s[6]))
	}, param[A](), param[B](), param[C](), param[D](), param[E](), param[F](), param[G]())
}

func func9[A, B, C, D, E, F, G, H, I slot](name string, f func(call, A, B, C, D, E, F, G, H, I) error) Function {
	return function(name, func(c call, s []uint64) error {
		return f(c, A(s[0]), B(s[1]), C(s[2]), D(s[3]), E(s[4]), F(s[5]), G(s[6]), H(s[7]), I(s[8]))
	}, param[A](), param[B](), param[C](), param[D](), param[E](), param[F](), param[G](), param[H](), param[I]())
}

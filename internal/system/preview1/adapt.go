package preview1

import (
	"math"

	"github.com/tamarack/tamarack/wasm"
)

// The adapters func0 to func9 make a Function of a method with that many parameters.
// They take its wasm type from its Go type, so that the two cannot disagree.

// A slot is the Go type of a parameter, which is an i32 or an i64 to the guest.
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

package canon

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

func structOf(types ...wasm.ValType) wasm.DefType {
	def := wasm.DefType{Kind: wasm.StructKind}
	for _, t := range types {
		def.Fields = append(def.Fields, wasm.FieldType{Type: t})
	}
	return def
}

func below(super uint32, def wasm.DefType) wasm.DefType {
	def.Supers = []uint32{super}
	return def
}

// declare interns each type as a group of its own.
func declare(defs ...wasm.DefType) (types []*Type) {
	for i := range defs {
		types = AppendGroup(types, defs[i:i+1])
	}
	return types
}

func TestEqualityIsIsoRecursive(t *testing.T) {
	list := declare(structOf(wasm.Ref(0, true)), structOf(wasm.Ref(0, true)), structOf(wasm.Ref(2, true)))
	if list[0] != list[2] {
		t.Error("one recursive type at two indices differs")
	}
	if list[0] == list[1] {
		t.Error("a recursive type equals its unrolling")
	}
	if list[2].Fields[0].Type != Ref(list[0], true) {
		t.Error("a field does not refer to the interned type")
	}
	pair := AppendGroup(nil, []wasm.DefType{structOf(), structOf()})
	if alone := declare(structOf())[0]; pair[0] == pair[1] || pair[0] == alone {
		t.Error("a type's group and position do not tell it apart")
	}
}

func TestEveryPartTellsTypesApart(t *testing.T) {
	one := []wasm.ValType{wasm.I32}
	types := declare(
		structOf(), below(0, structOf()), below(1, structOf()), structOf(wasm.I32), structOf(wasm.I8),
		structOf(wasm.Ref(0, true)), structOf(wasm.Ref(0, false)), structOf(wasm.Ref(1, true)), structOf(wasm.AnyRef),
		wasm.DefType{Kind: wasm.StructKind, Final: true},
		wasm.DefType{Kind: wasm.StructKind, Fields: []wasm.FieldType{{Type: wasm.I32, Mutable: true}}},
		wasm.DefType{Kind: wasm.ArrayKind, Fields: []wasm.FieldType{{Type: wasm.I32}}},
		wasm.DefType{}, wasm.DefType{Func: wasm.FuncType{Params: one}}, wasm.DefType{Func: wasm.FuncType{Results: one}},
	)
	for i, def := range types {
		if first := slices.Index(types, def); first != i {
			t.Errorf("types %d and %d are both %s", first, i, def)
		}
	}
}

func TestHostFuncEqualsDeclared(t *testing.T) {
	types := declare(structOf(wasm.Ref(0, true)), wasm.DefType{Final: true, Func: wasm.FuncType{
		Params: []wasm.ValType{wasm.I32, wasm.Ref(0, false)}, Results: []wasm.ValType{wasm.FuncRef},
	}})
	host := Func([]ValType{{ValType: wasm.I32}, Ref(types[0], false)}, []ValType{{ValType: wasm.FuncRef}})
	if host != types[1] {
		t.Errorf("%s differs from the declared %s", host, types[1])
	}
	if got, want := Ref(host, true).String(), "(ref null (func (param i32 (ref (struct ...))) (result funcref)))"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSubtyping(t *testing.T) {
	types := declare(structOf(), below(0, structOf()), below(1, structOf()), below(0, structOf(wasm.I32)),
		wasm.DefType{}, wasm.DefType{Kind: wasm.ArrayKind, Fields: []wasm.FieldType{{Type: wasm.I8}}})
	parents := map[wasm.HeapType][]wasm.HeapType{
		wasm.HeapAny: nil, wasm.HeapFunc: nil, wasm.HeapExtern: nil, wasm.HeapExn: nil,
		wasm.HeapEq: {wasm.HeapAny}, wasm.HeapI31: {wasm.HeapEq}, wasm.HeapStruct: {wasm.HeapEq}, wasm.HeapArray: {wasm.HeapEq},
		0: {wasm.HeapStruct}, 1: {0}, 2: {1}, 3: {0}, 4: {wasm.HeapFunc}, 5: {wasm.HeapArray},
		wasm.HeapNone: {2, 3, 5, wasm.HeapI31}, wasm.HeapNoFunc: {4}, wasm.HeapNoExtern: {wasm.HeapExtern}, wasm.HeapNoExn: {wasm.HeapExn},
	}
	var reaches func(from, to wasm.HeapType) bool
	reaches = func(from, to wasm.HeapType) bool {
		return from == to || slices.ContainsFunc(parents[from], func(h wasm.HeapType) bool { return reaches(h, to) })
	}
	for sub := range parents {
		for super := range parents {
			for nulls := range 4 {
				a, b := wasm.Ref(sub, nulls&1 != 0), wasm.Ref(super, nulls&2 != 0)
				if got, want := Resolve(types, a).Matches(Resolve(types, b)), nulls != 1 && reaches(sub, super); got != want {
					t.Errorf("%s matches %s: got %v", a, b, got)
				}
			}
		}
		if top := Resolve(types, wasm.Ref(sub, true)).Top(); !reaches(sub, top) || parents[top] != nil {
			t.Errorf("the top of %s is not %s", sub, top)
		}
	}
}

func TestConcurrentInterningWhileCollecting(t *testing.T) {
	for range 20 {
		var found [8][]*Type
		var workers sync.WaitGroup
		workers.Go(runtime.GC)
		for i := range found {
			workers.Go(func() { found[i] = declare(structOf(wasm.F32), structOf(wasm.Ref(0, true), wasm.Ref(1, true))) })
		}
		workers.Wait()
		for _, types := range found {
			if !slices.Equal(types, found[0]) {
				t.Fatal("equal types have different pointers")
			}
		}
	}
}

func TestDroppedTypesAreForgotten(t *testing.T) {
	count := func() int {
		registry.Lock()
		defer registry.Unlock()
		return len(registry.groups)
	}
	group := []wasm.DefType{structOf(wasm.V128), structOf(wasm.Ref(0, true))}
	kept := AppendGroup(nil, group)[1]
	var chain []*Type
	for i := range wasm.HeapType(1000) {
		chain = AppendGroup(chain, []wasm.DefType{structOf(wasm.Ref(max(i-1, 0), true))})
	}
	if n := count(); n <= len(chain) {
		t.Fatalf("%d groups are registered", n)
	}
	runtime.KeepAlive(chain)
	for deadline := time.Now().Add(time.Minute); count() > 1; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("%d groups are still registered", count())
		}
	}
	if AppendGroup(nil, group)[1] != kept {
		t.Error("a type in use lost its identity")
	}
}

package canon

import (
	"encoding/binary"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A group is a recursion group. Its types point back to it, so it stays
// interned for as long as any of them is reachable.
type group struct {
	types []Type
	id    uint64 // never reused, so a stale key cannot match a new group
}

// registry finds the live groups by their structure.
var registry = struct {
	sync.Mutex
	groups map[string]weak.Pointer[group]
	lastID uint64
}{groups: map[string]weak.Pointer[group]{}}

// AppendGroup interns the recursion group defs, which follows types in its
// module, and appends its members to types. The caller has checked that every
// index is in range and that a supertype precedes its subtype.
func AppendGroup(types []*Type, defs []wasm.DefType) []*Type {
	if len(defs) == 0 {
		return types
	}
	first := len(types)
	g := &group{types: make([]Type, len(defs))}
	for i := range g.types {
		types = append(types, &g.types[i])
	}
	for i := range defs {
		def, t := &defs[i], &g.types[i]
		*t = Type{Kind: def.Kind, Final: def.Final, group: g, index: uint32(i)}
		if len(def.Supers) > 0 {
			t.Super = types[def.Supers[0]]
			t.Depth = t.Super.Depth + 1
			t.ancestors = slices.Concat(t.Super.ancestors, []*Type{t.Super})
		}
		t.Params = resolveAll(types, def.Func.Params)
		t.Results = resolveAll(types, def.Func.Results)
		t.Fields = make([]FieldType, len(def.Fields))
		for j, field := range def.Fields {
			t.Fields[j] = FieldType{Resolve(types, field.Type), field.Mutable}
		}
	}
	g = intern(g)
	for i := range g.types {
		types[first+i] = &g.types[i]
	}
	return types
}

// Func returns the type that a module declares as (type (func params results)).
func Func(params, results []ValType) *Type {
	g := new(group)
	g.types = []Type{{Kind: wasm.FuncKind, Final: true, Params: slices.Clone(params), Results: slices.Clone(results), group: g}}
	return &intern(g).types[0]
}

func resolveAll(types []*Type, list []wasm.ValType) []ValType {
	resolved := make([]ValType, len(list))
	for i, t := range list {
		resolved[i] = Resolve(types, t)
	}
	return resolved
}

// intern returns the live group that equals g, or else registers g.
func intern(g *group) *group {
	key := g.key()
	registry.Lock()
	defer registry.Unlock()
	if known := registry.groups[key].Value(); known != nil {
		return known
	}
	registry.lastID++
	g.id = registry.lastID
	registry.groups[key] = weak.Make(g)
	runtime.AddCleanup(g, forget, key)
	return g
}

// forget drops a collected group's entry, unless an equal group has taken it over.
func forget(key string) {
	registry.Lock()
	defer registry.Unlock()
	if registry.groups[key].Value() == nil {
		delete(registry.groups, key)
	}
}

// key encodes the structure of g, which has no id yet: references within the
// group thus read the same in every copy of it.
func (g *group) key() string {
	key := make([]byte, 0, 128)
	for i := range g.types {
		t := &g.types[i]
		key = append(key, byte(t.Kind), flag(t.Final), flag(t.Super != nil))
		key = appendIdentity(key, t.Super)
		for _, list := range [...][]ValType{t.Params, t.Results} {
			key = binary.AppendUvarint(key, uint64(len(list)))
			for _, v := range list {
				key = appendValType(key, v)
			}
		}
		key = binary.AppendUvarint(key, uint64(len(t.Fields)))
		for _, field := range t.Fields {
			key = append(appendValType(key, field.Type), flag(field.Mutable))
		}
	}
	return string(key)
}

func appendValType(key []byte, t ValType) []byte {
	return appendIdentity(binary.AppendVarint(key, int64(t.ValType)), t.Def)
}

func appendIdentity(key []byte, t *Type) []byte {
	if t == nil {
		return key
	}
	return binary.AppendUvarint(binary.AppendUvarint(key, t.group.id), uint64(t.index))
}

func flag(b bool) byte {
	if b {
		return 1
	}
	return 0
}

package canon

import (
	"encoding/binary"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A group is a recursion group.
type group struct {
	types []Type
	id    uint64 // zero until the group is registered
}

// registry holds the live groups, by their keys.
var registry = struct {
	sync.Mutex
	groups map[string]weak.Pointer[group]
	lastID uint64
}{groups: map[string]weak.Pointer[group]{}}

// AppendGroup interns the recursion group defs, and appends its members to types, which holds
// the module's earlier types. The caller has checked that every index is in range and that a
// supertype precedes its subtype.
func AppendGroup(types []*Type, defs []wasm.DefType) []*Type {
	if len(defs) == 0 {
		return types
	}
	// The members may refer to each other, so all are given their indices before any is filled in.
	first := len(types)
	candidate := &group{types: make([]Type, len(defs))}
	for i := range candidate.types {
		types = append(types, &candidate.types[i])
	}
	for i := range defs {
		t := &candidate.types[i]
		t.group = candidate
		t.index = uint32(i)
		t.define(&defs[i], types)
	}
	interned := intern(candidate)
	for i := range interned.types {
		types[first+i] = &interned.types[i]
	}
	return types
}

// define gives t the structure of def, whose type indices refer to types.
func (t *Type) define(def *wasm.DefType, types []*Type) {
	t.Kind = def.Kind
	t.Final = def.Final
	if len(def.Supers) > 0 {
		t.Super = types[def.Supers[0]]
		t.Depth = t.Super.Depth + 1
		t.ancestors = slices.Concat(t.Super.ancestors, []*Type{t.Super})
	}
	t.Params = resolveAll(types, def.Func.Params)
	t.Results = resolveAll(types, def.Func.Results)
	t.Fields = make([]FieldType, len(def.Fields))
	for i, field := range def.Fields {
		t.Fields[i] = FieldType{Type: Resolve(types, field.Type), Mutable: field.Mutable}
	}
}

// Func returns the type that a module declares as (type (func params results)).
func Func(params, results []ValType) *Type {
	candidate := new(group)
	candidate.types = []Type{{
		Kind:    wasm.FuncKind,
		Final:   true,
		Params:  slices.Clone(params),
		Results: slices.Clone(results),
		group:   candidate,
	}}
	return &intern(candidate).types[0]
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

// key encodes the structure of a candidate. Each list is preceded by its length, so different
// structures have different keys.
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
			key = appendValType(key, field.Type)
			key = append(key, flag(field.Mutable))
		}
	}
	return string(key)
}

func appendValType(key []byte, t ValType) []byte {
	key = binary.AppendVarint(key, int64(t.ValType))
	return appendIdentity(key, t.Def)
}

// appendIdentity appends the id of t's group and t's position in it, or nothing if t is nil.
func appendIdentity(key []byte, t *Type) []byte {
	if t == nil {
		return key
	}
	key = binary.AppendUvarint(key, t.group.id)
	return binary.AppendUvarint(key, uint64(t.index))
}

func flag(b bool) byte {
	if b {
		return 1
	}
	return 0
}

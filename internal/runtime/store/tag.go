package store

import (
	"github.com/tamarack/tamarack/internal/base/container"
	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
	"github.com/tamarack/tamarack/internal/runtime/heap"
)

// A Tag tells one kind of exception from all others.
type Tag struct {
	Store  *Store
	Type   *canon.Type // whose parameters are the payload
	Object Type        // of its exceptions
	Swept  bool        // it has gone with the instance that defined it
	Owner  any         // the tag as the public API shows it
}

// NewTag returns a tag that lasts as long as the store.
func (s *Store) NewTag(t *canon.Type) *Tag {
	tag := s.addTag(t)
	s.hostMade = append(s.hostMade, tag)
	return tag
}

func (s *Store) addTag(t *canon.Type) *Tag {
	tag := &Tag{Store: s, Type: t}
	if s.vacancies != nil && len(s.vacancies.tags[t]) > 0 {
		spare := s.vacancies.tags[t]
		tag.Object = container.Pop(&spare)
		s.vacancies.tags[t] = spare
		tag.Object.Tag = tag
		s.types[heap.TypeIndex(tag.Object.ID)] = &tag.Object
		return tag
	}
	tag.Object = Type{Kind: layout.KindException, Tag: tag}
	s.describe(&tag.Object, nil)
	s.placeFields(&tag.Object, t.Params)
	return tag
}

// ExternType implements Extern.
func (t *Tag) ExternType() ExternType { return ExternType{Kind: wasm.ExternTag, Func: t.Type} }

// Home implements Extern.
func (t *Tag) Home() *Store { return t.Store }

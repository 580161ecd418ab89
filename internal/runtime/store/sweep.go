package store

import (
	"iter"
	"slices"

	"github.com/tamarack/tamarack/internal/contract/layout"
	"github.com/tamarack/tamarack/internal/format/wasm/canon"
)

// vacancies are what sweeping has freed for reuse.
type vacancies struct {
	ids, records []uint32               // indices in Store.instances and Store.records
	tags         map[*canon.Type][]Type // the exception types of swept tags, by payload
}

// canSweep is false while a parked call has a checkpoint, whose frames may use anything in the store.
func (s *Store) canSweep() bool {
	for level := range s.parkedLevels() {
		if level.hasCheckpoint() {
			return false
		}
	}
	return true
}

// sweep frees the closed instances that nothing can reach any more, with their memories,
// tables and function records. Any call that is under way must be parked.
func (s *Store) sweep() {
	s.alerts.And(^uint32(alertSweep))
	s.hostMade = slices.DeleteFunc(s.hostMade, isDisowned)
	reached := s.findReachable()
	dead := slices.DeleteFunc(slices.Collect(s.Instances()), func(in *Instance) bool { return reached.instances[in] })

	s.sweepMemories(reached)
	s.sweepTables(reached)
	s.tracedGlobals = slices.DeleteFunc(s.tracedGlobals, func(g *Global) bool { return !reached.externs[g] })
	if len(dead) == 0 {
		return
	}

	// Machines have kept things by record and by instance, and the fuel may be in a context.
	s.restFibers()
	for _, f := range s.parked() {
		f.machine.Forget()
	}
	s.firstFuel = *s.Fuel
	s.Fuel = &s.firstFuel
	if s.vacancies == nil {
		s.vacancies = &vacancies{tags: map[*canon.Type][]Type{}}
	}
	for _, in := range dead {
		s.remove(in, reached)
	}
	s.sweepRecords()
	s.sweepTags(reached)
	if s.Heap.MayHoard() {
		s.NeedRest()
	}
}

func (s *Store) sweepMemories(reached *reach) {
	s.memories = slices.DeleteFunc(s.memories, func(m *Memory) bool {
		if reached.externs[m] {
			return false
		}
		s.leftovers.release(m)
		return true
	})
}

func (s *Store) sweepTables(reached *reach) {
	isDead := func(t *Table) bool { return !reached.externs[t] }
	s.tracedTables = slices.DeleteFunc(s.tracedTables, isDead)
	s.tables = slices.DeleteFunc(s.tables, func(t *Table) bool {
		if !isDead(t) {
			return false
		}
		s.tableQuota.give(t.counted)
		t.setElems(nil)
		return true
	})
}

func (s *Store) remove(in *Instance, reached *reach) {
	in.swept = true
	s.leftovers.held = append(s.leftovers.held, in.held...)
	in.held = nil
	in.elems = nil
	in.funcs = nil
	in.refs = nil
	in.lateRefs = nil
	for _, tag := range in.Tags {
		tag.Swept = !reached.externs[tag]
	}
	s.instances[in.ID] = nil
	if in.ID == 0 {
		s.firstInstance[0] = nil // s.instances may have moved to a larger array, leaving this copy
	}
	s.vacancies.ids = append(s.vacancies.ids, in.ID)
	s.admission.dismiss()
}

// sweepRecords frees those of the instances that have just been removed.
func (s *Store) sweepRecords() {
	s.kit = nil // It must not be reused: the next fork expects its records unchanged.
	for i := 1; i < len(s.records); i++ {
		inUse := s.records[i].Self != 0
		if inUse && s.instances[s.funcs[i].instance] == nil {
			s.records[i] = layout.FuncRecord{}
			s.vacancies.records = append(s.vacancies.records, uint32(i))
		}
	}
}

// sweepTags frees the type of each swept tag that has no exception left.
func (s *Store) sweepTags(reached *reach) {
	for i, t := range s.types {
		if t == nil || t.Tag == nil || !t.Tag.Swept || reached.thrown[t.Tag] {
			continue
		}
		spare := *t
		spare.Tag = nil
		s.vacancies.tags[t.Tag.Type] = append(s.vacancies.tags[t.Tag.Type], spare)
		s.types[i] = nil
	}
}

// Instances yields the instances that have not been swept, closed ones too.
func (s *Store) Instances() iter.Seq[*Instance] {
	return func(yield func(*Instance) bool) {
		for _, in := range s.instances {
			if in != nil && !yield(in) {
				return
			}
		}
	}
}

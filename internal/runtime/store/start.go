package store

import (
	"context"
	"fmt"

	"github.com/tamarack/tamarack/internal/format/wasm"
)

// Start applies the active segments and runs the start function. If it fails,
// what it has written to imported tables and memories stays, and so the
// instance's functions remain callable.
func (in *Instance) Start(ctx context.Context) error {
	m := in.Module
	if in.origin != fromSnapshot {
		if err := in.applyElems(ctx); err != nil {
			return err
		}
		if err := in.applyDatas(ctx); err != nil {
			return err
		}
		if in.origin != fromHostBytes {
			m.template.learnFrom(in)
		}
	}
	if m.HasStart {
		return in.Func(m.Start).Call(in.Store.level.slots[:])
	}
	return nil
}

func (in *Instance) applyElems(ctx context.Context) error {
	for i := range in.Module.Elems {
		if def := &in.Module.Elems[i]; def.Mode == wasm.Active && !in.Module.hides(def.Table) {
			o := operation{ctx: ctx, in: in, first: uint32(i), second: uint64(def.Table)}
			if err := o.applySegment(def.Offset, len(in.elems[i]), operation.tableInit); err != nil {
				return &Stopped{Err: fmt.Errorf("element segment %d: %w", i, err)}
			}
			in.elems[i] = nil
		}
	}
	return nil
}

func (in *Instance) applyDatas(ctx context.Context) error {
	datas := in.Module.Datas
	if in.origin == fromImages {
		in.applied = uint32(len(datas))
	}
	for ; in.applied < uint32(len(datas)); in.applied++ {
		if def := &datas[in.applied]; def.Mode == wasm.Active {
			o := operation{ctx: ctx, in: in, first: in.applied, second: uint64(def.Memory)}
			if err := o.applySegment(def.Offset, len(def.Bytes), operation.memoryInit); err != nil {
				return &Stopped{Err: fmt.Errorf("data segment %d: %w", in.applied, err)}
			}
		}
	}
	return nil
}

func (o operation) applySegment(offset wasm.Expr, length int, initialize func(operation, []uint64) error) error {
	value, err := o.in.evaluate(offset)
	if err != nil {
		return err
	}
	slots := o.in.Store.level.slots[:]
	slots[0] = value[0]
	slots[1] = 0
	slots[2] = uint64(length)
	return initialize(o, slots)
}

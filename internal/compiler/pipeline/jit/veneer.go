package jit

import (
	"slices"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// withVeneers returns pieces, but with each call that may not reach its callee going
// to a veneer at the end of its own function. It judges by a layout in which every
// call has one, so adding them puts no other call out of reach.
func (l *linker) withVeneers(pieces []machcode.Piece) []machcode.Piece {
	target := l.options.Target
	if target.AppendVeneer == nil {
		return pieces
	}
	veneerSize := len(target.AppendVeneer(nil, 0))
	starts := make([]uint64, len(pieces)+1)
	for i := range pieces {
		starts[i+1] = l.alignFunc(starts[i] + uint64(len(pieces[i].Code)+veneerSize*len(pieces[i].Relocs)))
	}
	if starts[len(pieces)] < uint64(target.Reach) {
		return pieces
	}
	pieces = slices.Clone(pieces)
	for i := range pieces {
		l.addVeneers(&pieces[i], func(r machcode.Reloc) bool {
			from, to := starts[i]+uint64(r.At), starts[l.pieceOf(r.Symbol)]
			return max(from, to)-min(from, to) >= uint64(target.Reach)-uint64(veneerSize)
		})
	}
	return pieces
}

func (l *linker) pieceOf(symbol machcode.Symbol) int {
	if symbol >= machcode.FirstHelper {
		return l.helperAt[symbol-machcode.FirstHelper]
	}
	return int(symbol - l.Imported[wasm.ExternFunc])
}

// addVeneers changes p, but nothing that it shares.
func (l *linker) addVeneers(p *machcode.Piece, isFar func(call machcode.Reloc) bool) {
	target, relocs, veneers := l.options.Target, p.Relocs, map[machcode.Symbol]uint32{}
	p.Relocs = nil
	for _, r := range relocs {
		if r.Kind != machcode.RelocCall || !isFar(r) {
			p.Relocs = append(p.Relocs, r)
			continue
		}
		if len(veneers) == 0 {
			p.Code = slices.Clone(p.Code)
			p.Events = machcode.WithUnknownDepth(p.Events, uint32(len(p.Code)))
		}
		if _, ok := veneers[r.Symbol]; !ok {
			veneers[r.Symbol] = uint32(len(p.Code))
			p.Relocs = append(p.Relocs, machcode.Reloc{At: veneers[r.Symbol], Symbol: r.Symbol, Kind: machcode.RelocVeneer})
			p.Code = target.AppendVeneer(p.Code, 0)
		}
		target.Patch(p.Code, r.At, veneers[r.Symbol])
	}
}

package jit

import (
	"slices"

	"github.com/tamarack/tamarack/internal/contract/machcode"
	"github.com/tamarack/tamarack/internal/format/wasm"
)

// A call instruction reaches only so far: 128 MiB on arm64. A veneer is a few instructions at the
// end of the caller that jump any distance, and a call that may not reach goes there instead.

// withVeneers returns pieces with the veneers that they need. It judges distances by a layout in
// which every call has a veneer, so adding some cannot put another call out of reach.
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
			from := starts[i] + uint64(r.At)
			to := starts[l.pieceOf(r.Symbol)]
			return max(from, to)-min(from, to) >= uint64(target.Reach)-uint64(veneerSize)
		})
	}
	return pieces
}

func (l *linker) pieceOf(symbol machcode.Symbol) int {
	if symbol >= machcode.FirstHelper {
		return l.helperPiece[symbol-machcode.FirstHelper]
	}
	return int(symbol - l.Imported[wasm.ExternFunc])
}

// addVeneers gives p one veneer for each far callee. It copies the slices that it changes, which
// other modules may share.
func (l *linker) addVeneers(p *machcode.Piece, isFar func(call machcode.Reloc) bool) {
	target := l.options.Target
	veneers := map[machcode.Symbol]uint32{} // their offsets, by callee
	relocs := p.Relocs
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

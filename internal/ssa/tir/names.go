package tir

import (
	"strconv"

	"github.com/tamarack/tamarack/internal/ssa"
)

func newPrinter(f *ssa.Func, positions bool) *printer {
	p := &printer{f: f, positions: positions, numbers: make([]int32, len(f.Insts))}
	var values []ssa.Value // those that are in a block and have a type, in order
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			if int(v) < len(f.Insts) && f.Inst(v).Type != ssa.Void {
				values = append(values, v)
				p.numbers[v] = int32(len(values))
			}
		}
	}
	if f.IsPortable() {
		p.names = uniqueNames(values, f.Source.Names, "")
		p.labels = uniqueNames(f.Blocks, f.Source.Labels, "b")
	}
	return p
}

// uniqueNames gives each thing a name of its own. The first to have been given a name keeps it,
// if it can be written. The others get their index, after their given name or else after prefix.
func uniqueNames[T comparable](things []T, given map[T]string, prefix string) map[T]string {
	names := make(map[T]string, len(things))
	taken := map[string]bool{}
	for _, thing := range things {
		if name := given[thing]; isWord(name) && !taken[name] {
			names[thing] = name
			taken[name] = true
		}
	}
	for i, thing := range things {
		if names[thing] != "" {
			continue
		}
		stem := prefix
		if isWord(given[thing]) {
			stem = given[thing] + "."
		}
		name := stem + strconv.Itoa(i)
		for taken[name] {
			name += "_"
		}
		names[thing] = name
		taken[name] = true
	}
	return names
}

func (p *printer) labelOf(b *ssa.Block) string {
	if label, ok := p.labels[b]; ok {
		return label
	}
	return "b" + strconv.Itoa(int(b.ID))
}

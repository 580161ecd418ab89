package elfobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestStandardLibraryReadsTheFile(t *testing.T) {
	f := File{Machine: elf.EM_X86_64}
	text := f.Section(".text", elf.SHT_PROGBITS, elf.SHF_ALLOC|elf.SHF_EXECINSTR)
	f.Define(&Symbol{Name: "global", Binding: elf.STB_GLOBAL}, elf.STT_FUNC, text, Chunk{[]byte{1}, 1, 4})
	text.Pad(4, 0xcc)
	f.Define(&Symbol{Name: "local"}, elf.STT_FUNC, text, Chunk{[]byte{2}, 2, 4})
	f.Define(&Symbol{Name: "zeros"}, elf.STT_OBJECT, f.Section(".bss", elf.SHT_NOBITS, elf.SHF_ALLOC), Chunk{nil, 1 << 20, 64})
	imported := &Symbol{Name: "imported", Binding: elf.STB_GLOBAL}
	for offset := range uint64(2) {
		text.Relocate(Relocation{Offset: offset, Type: uint32(elf.R_X86_64_PLT32), Symbol: imported, Addend: -4})
	}
	encoded := f.Encode()
	if len(encoded) > 1024 {
		t.Errorf("the file has %d bytes", len(encoded))
	}

	file := must(elf.NewFile(bytes.NewReader(encoded)))
	if got := must(file.Section(".text").Data()); !bytes.Equal(got, []byte{1, 0xcc, 0xcc, 0xcc, 2, 0}) {
		t.Errorf(".text holds % x", got)
	}
	var symbols []string
	for _, s := range must(file.Symbols()) {
		symbols = append(symbols, fmt.Sprintf("%s %s+%d %d", s.Name, file.Sections[s.Section].Name, s.Value, s.Size))
	}
	want := []string{"local .text+4 2", "zeros .bss+0 1048576", "global .text+0 1", "imported +0 0"}
	if firstGlobal := file.Section(".symtab").Info; !slices.Equal(symbols, want) || firstGlobal != 3 {
		t.Errorf("the symbols are %q, and global from %d on", symbols, firstGlobal)
	}
	var relocations [2]elf.Rela64
	must(binary.Decode(must(file.Section(".rela.text").Data()), binary.LittleEndian, &relocations))
	if relocations[1] != (elf.Rela64{Off: 1, Info: elf.R_INFO(4, uint32(elf.R_X86_64_PLT32)), Addend: -4}) {
		t.Errorf("the relocations are %+v", relocations)
	}
}

func TestUnwindRows(t *testing.T) {
	const rbx, rbp, rsp, rip = 3, 6, 7, 16
	// The function pushes rbp and rbx, and pops them 100 bytes later.
	frame := Frame{Size: 108, PrologueEnd: 5, Saved: []uint16{rip, rbp, rbx}, Depths: []Depth{{1, 8}, {5, 16}, {105, 8}, {106, 0}}}
	prologue := []byte{cfaAdvance | 1, cfaDefineOffset, 16, cfaSavedAt | rbp, 2, cfaAdvance | 4, cfaDefineOffset, 24}
	last := []byte{cfaRestore | rbx, cfaAdvance | 1, cfaDefineOffset, 8, cfaRestore | rbp}
	for dynamic, body := range map[bool][]byte{
		false: {cfaSavedAt | rbx, 3, cfaAdvanceLong, 100, 0, 0, 0, cfaDefineOffset, 16},
		true:  {cfaDefine, rbp, 16, cfaSavedAt | rbx, 3, cfaAdvanceLong, 100, 0, 0, 0, cfaDefine, rsp, 16},
	} {
		var f File
		table := f.NewUnwindTable(UnwindMachine{SP: rsp, FP: rbp, ReturnAddress: rip})
		const headerSize = 17
		start := table.section.Size() + headerSize
		frame.Dynamic = dynamic
		table.Add(f.Section(".text", elf.SHT_PROGBITS, 0), frame)
		got := bytes.TrimRight(table.section.Content()[start:], "\x00")
		if want := slices.Concat(prologue, body, last); !bytes.Equal(got, want) {
			t.Errorf("dynamic %v:\n got % x\nwant % x", dynamic, got, want)
		}
	}
}

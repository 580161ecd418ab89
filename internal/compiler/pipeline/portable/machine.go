package portable

import (
	"debug/elf"
	"encoding/binary"

	"github.com/tamarack/tamarack/internal/compiler/backend/amd64"
	"github.com/tamarack/tamarack/internal/compiler/backend/arm64"
	"github.com/tamarack/tamarack/internal/compiler/machine/a64"
	"github.com/tamarack/tamarack/internal/compiler/machine/codegen"
	"github.com/tamarack/tamarack/internal/compiler/machine/mach"
	"github.com/tamarack/tamarack/internal/contract/machcode"
)

// A Machine is a processor, as ELF and C see it.
type Machine struct {
	*codegen.Target
	C *mach.Convention

	id      elf.Machine
	padding byte // between functions
	// The types of relocation for an address in data: whole, and as a distance of 32 bits.
	absolute, relative uint32
	entryDepth         uint32 // see machcode.Depth
	// relocate returns what a linker must do to the instructions that end at an
	// offset, and may change them for that.
	relocate func(code []byte, end uint64, use use) []relocation
}

// A use is a way in which code refers to a symbol.
type use uint8

const (
	called use = iota
	// The address of a symbol that is in this object for sure, of one that may be
	// in a shared library, and of a thread's variable from the thread pointer.
	nearAddress
	farAddress
	threadOffset
)

func useOf(r machcode.Reloc, local, threadLocal bool) use {
	switch {
	case r.Kind == machcode.RelocCall:
		return called
	case threadLocal:
		return threadOffset
	case local:
		return nearAddress
	}
	return farAddress
}

// AMD64 is x86-64 under the System V ABI.
var AMD64 = &Machine{
	Target: amd64.Target, C: &amd64.SystemV,
	id: elf.EM_X86_64, padding: 0xcc, relocate: relocateAMD64,
	absolute: uint32(elf.R_X86_64_64), relative: uint32(elf.R_X86_64_PC32),
}

func relocateAMD64(code []byte, end uint64, use use) []relocation {
	const displacement, opcodeFromEnd, mov = 4, 6, 0x8b
	if use == farAddress || use == threadOffset {
		code[end-opcodeFromEnd] = mov // in place of lea: the linker's table holds the value
	}
	typ := [...]elf.R_X86_64{
		called: elf.R_X86_64_PLT32, nearAddress: elf.R_X86_64_PC32,
		farAddress: elf.R_X86_64_REX_GOTPCRELX, threadOffset: elf.R_X86_64_GOTTPOFF,
	}[use]
	return []relocation{{offset: end - displacement, typ: uint32(typ), addend: -displacement}}
}

// ARM64 is ARMv8-A under AAPCS64.
var ARM64 = &Machine{
	Target: arm64.Target, C: &arm64.AAPCS64,
	id: elf.EM_AARCH64, entryDepth: machcode.InLinkRegister, relocate: relocateARM64,
	absolute: uint32(elf.R_AARCH64_ABS64), relative: uint32(elf.R_AARCH64_PREL32),
}

// Machines holds all, by their Arch.
var Machines = map[string]*Machine{AMD64.Arch: AMD64, ARM64.Arch: ARM64}

// relocateARM64 takes a branch, or an adrp and the add that follows it.
func relocateARM64(code []byte, end uint64, use use) []relocation {
	last := end - a64.WordSize
	word := a64.Word(binary.LittleEndian.Uint32(code[last:]))
	switch r := mach.Reg(word & 31); {
	case use == called && word == a64.B.Of(4):
		return []relocation{{offset: last, typ: uint32(elf.R_AARCH64_JUMP26)}}
	case use == called:
		return []relocation{{offset: last, typ: uint32(elf.R_AARCH64_CALL26)}}
	case use != nearAddress: // the linker's table holds the value
		a64.Append(code[:last], a64.Ldr.At(addressSize, r, r, 0))
	}
	types := [...]struct{ page, low elf.R_AARCH64 }{
		nearAddress:  {elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADD_ABS_LO12_NC},
		farAddress:   {elf.R_AARCH64_ADR_GOT_PAGE, elf.R_AARCH64_LD64_GOT_LO12_NC},
		threadOffset: {elf.R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, elf.R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC},
	}[use]
	return []relocation{{offset: last - a64.WordSize, typ: uint32(types.page)}, {offset: last, typ: uint32(types.low)}}
}

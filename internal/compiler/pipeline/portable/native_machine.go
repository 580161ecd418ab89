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
	"github.com/tamarack/tamarack/internal/format/elfobject"
)

// A Machine is a processor, as ELF and C see it.
type Machine struct {
	*codegen.Target
	C *mach.Convention

	id      elf.Machine
	padding byte // between functions
	// These are the types of relocation for a whole address, and for a distance of 32 bits.
	absolute, relative uint32
	entryDepth         uint32 // see machcode.Depth
	// relocate returns what a linker must do to the instructions that end at an offset, without
	// the symbol. It may change the instructions to suit.
	relocate func(code []byte, end uint64, use symbolUse) []elfobject.Relocation
}

// A symbolUse is a way in which code refers to a symbol. For each but a call, the back end has
// written instructions that compute an address. Where only the linker's global offset table
// knows the value, relocate turns them into a load from that table.
type symbolUse uint8

const (
	called       symbolUse = iota
	nearAddress            // of a symbol that is certain to be in this object
	farAddress             // of one that may be in a shared library
	threadOffset           // of a thread's variable, from the thread pointer
)

func (use symbolUse) isFromTable() bool { return use == farAddress || use == threadOffset }

// Machines holds all machines, by their Arch.
var Machines = map[string]*Machine{AMD64.Arch: AMD64, ARM64.Arch: ARM64}

// AMD64 is x86-64 under the System V ABI.
var AMD64 = &Machine{
	Target:   amd64.Target,
	C:        &amd64.SystemV,
	id:       elf.EM_X86_64,
	padding:  0xcc, // int3
	absolute: uint32(elf.R_X86_64_64),
	relative: uint32(elf.R_X86_64_PC32),
	relocate: relocateAMD64,
}

var relocationsAMD64 = [...]elf.R_X86_64{
	called:       elf.R_X86_64_PLT32,
	nearAddress:  elf.R_X86_64_PC32,
	farAddress:   elf.R_X86_64_REX_GOTPCRELX,
	threadOffset: elf.R_X86_64_GOTTPOFF,
}

// relocateAMD64 takes a call, a jump or a lea, which ends with a displacement.
func relocateAMD64(code []byte, end uint64, use symbolUse) []elfobject.Relocation {
	const displacementSize, opcodeFromEnd, mov = 4, 6, 0x8b
	if use.isFromTable() {
		code[end-opcodeFromEnd] = mov
	}
	return []elfobject.Relocation{{Offset: end - displacementSize, Type: uint32(relocationsAMD64[use]), Addend: -displacementSize}}
}

// ARM64 is ARMv8-A under AAPCS64.
var ARM64 = &Machine{
	Target:     arm64.Target,
	C:          &arm64.AAPCS64,
	id:         elf.EM_AARCH64,
	absolute:   uint32(elf.R_AARCH64_ABS64),
	relative:   uint32(elf.R_AARCH64_PREL32),
	entryDepth: machcode.InLinkRegister,
	relocate:   relocateARM64,
}

var relocationsARM64 = [...]struct{ page, low elf.R_AARCH64 }{
	nearAddress:  {elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADD_ABS_LO12_NC},
	farAddress:   {elf.R_AARCH64_ADR_GOT_PAGE, elf.R_AARCH64_LD64_GOT_LO12_NC},
	threadOffset: {elf.R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, elf.R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC},
}

// relocateARM64 takes a branch, or an adrp and the add that follows it.
func relocateARM64(code []byte, end uint64, use symbolUse) []elfobject.Relocation {
	last := end - a64.WordSize
	word := a64.Word(binary.LittleEndian.Uint32(code[last:]))
	if use == called {
		typ := elf.R_AARCH64_CALL26
		if isTailCall := word == a64.B.Of(4); isTailCall {
			typ = elf.R_AARCH64_JUMP26
		}
		return []elfobject.Relocation{{Offset: last, Type: uint32(typ)}}
	}
	if use.isFromTable() {
		const destinationBits = 31
		register := mach.Reg(word & destinationBits)
		a64.Append(code[:last], a64.Ldr.At(addressSize, register, register, 0)) // overwrites the add
	}
	types := relocationsARM64[use]
	return []elfobject.Relocation{
		{Offset: last - a64.WordSize, Type: uint32(types.page)},
		{Offset: last, Type: uint32(types.low)},
	}
}

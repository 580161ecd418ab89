package logging

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero/api"
)

const wasiModule = "wasi_snapshot_preview1"

// returnsErrno reports whether def is a WASI function other than proc_exit.
func returnsErrno(def api.FunctionDefinition) bool {
	return def.ModuleName() == wasiModule && slices.Equal(def.ResultTypes(), []api.ValueType{api.ValueTypeI32})
}

// wasiFormats has the parameters that are more than a number, by name. Where the meaning
// depends on the function, the function's name and a colon come first.
//
// The names of outputs start with "result.". Those missing here are shown as addresses.
var wasiFormats = map[string]format{
	"id":                            enumFormat(clocks),
	"flags":                         flagsFormat(fdFlags),
	"fdflags":                       flagsFormat(fdFlags),
	"dirflags":                      flagsFormat(lookupFlags),
	"old_flags":                     flagsFormat(lookupFlags),
	"path_filestat_get:flags":       flagsFormat(lookupFlags),
	"path_filestat_set_times:flags": flagsFormat(lookupFlags),
	"fst_flags":                     flagsFormat(timeFlags),
	"oflags":                        flagsFormat(openFlags),
	"fs_rights_base":                flagsFormat(rights),
	"fs_rights_inheriting":          flagsFormat(rights),
	"how":                           flagsFormat(shutdownFlags),
	"ri_flags":                      flagsFormat(receiveFlags),
	"si_flags":                      unlessZeroFormat,

	"result.bufused":    pointerFormat(4, appendInt32),
	"result.fd":         pointerFormat(4, appendInt32),
	"result.nevents":    pointerFormat(4, appendInt32),
	"result.nread":      pointerFormat(4, appendInt32),
	"result.nwritten":   pointerFormat(4, appendInt32),
	"result.opened_fd":  pointerFormat(4, appendInt32),
	"result.resolution": pointerFormat(4, appendInt32),
	"result.ro_datalen": pointerFormat(4, appendInt32),
	"result.so_datalen": pointerFormat(4, appendInt32),
	"result.newoffset":  pointerFormat(8, appendInt64),
	"result.timestamp":  pointerFormat(8, appendInt64),
	"result.ro_flags":   pointerFormat(2, appendReceivedFlags),
	"result.prestat":    pointerFormat(8, appendPrestat),
	"result.stat":       pointerFormat(24, appendFdstat),
	"result.filestat":   pointerFormat(64, appendFilestat),
}

// wasiLayout refines the plain fields of a WASI function's parameters, going by their names.
func wasiLayout(def api.FunctionDefinition, plain []field) layout {
	l := layout{results: []field{{label: "errno=", format: enumFormat(errnos)}}}
	l.hidesStdio = len(plain) > 0 && (def.Name() == "fd_read" || def.Name() == "fd_write")
	for i := 0; i < len(plain); i++ {
		f := plain[i]
		name := strings.TrimSuffix(f.label, "=")
		special := wasiFormats[def.Name()+":"+name]
		if special == nil {
			special = wasiFormats[name]
		}
		if strings.HasSuffix(name, "path") && i+1 < len(plain) {
			special = pathFormat
			i++ // the path's length
		}
		if special == nil {
			l.params = append(l.params, f)
			continue
		}

		label, isOutput := strings.CutPrefix(f.label, "result.")
		if isOutput {
			l.outputs = append(l.outputs, field{label, f.slot, special})
		} else {
			l.params = append(l.params, field{label, f.slot, special})
		}
	}
	return l
}

func enumFormat(e enum) format {
	return func(line []byte, _ api.Module, slots []uint64) []byte {
		return e.append(line, api.DecodeU32(slots[0]))
	}
}

func flagsFormat(f flags) format {
	return func(line []byte, _ api.Module, slots []uint64) []byte { return f.append(line, slots[0]) }
}

// unlessZeroFormat is for flags of which WASI defines none.
func unlessZeroFormat(line []byte, _ api.Module, slots []uint64) []byte {
	bits := api.DecodeU32(slots[0])
	if bits == 0 {
		return line
	}
	return strconv.AppendUint(line, uint64(bits), 10)
}

// pathFormat takes an address and a length.
func pathFormat(line []byte, mod api.Module, slots []uint64) []byte {
	address, length := api.DecodeU32(slots[0]), api.DecodeU32(slots[1])
	path, ok := read(mod, address, length)
	if !ok {
		return fmt.Appendf(line, "OOM(%d,%d)", address, length)
	}
	return append(line, printable(string(path))...)
}

// pointerFormat shows the size bytes at an address, or nothing if they are not in the memory.
func pointerFormat(size uint32, appendTarget func(line, target []byte) []byte) format {
	return func(line []byte, mod api.Module, slots []uint64) []byte {
		target, ok := read(mod, api.DecodeU32(slots[0]), size)
		if !ok {
			return line
		}
		return appendTarget(line, target)
	}
}

func read(mod api.Module, address, length uint32) ([]byte, bool) {
	memory := mod.Memory()
	if memory == nil {
		return nil, false
	}
	return memory.Read(address, length)
}

func appendInt32(line, target []byte) []byte {
	return strconv.AppendInt(line, int64(int32(binary.LittleEndian.Uint32(target))), 10)
}

func appendInt64(line, target []byte) []byte {
	return strconv.AppendInt(line, int64(binary.LittleEndian.Uint64(target)), 10)
}

// appendFlags16 appends the flags in the first two bytes of target.
func appendFlags16(line []byte, f flags, target []byte) []byte {
	return f.append(line, uint64(binary.LittleEndian.Uint16(target)))
}

func appendReceivedFlags(line, target []byte) []byte {
	return appendFlags16(line, receivedFlags, target)
}

func appendPrestat(line, prestat []byte) []byte {
	line = appendInt32(append(line, "{pr_name_len="...), prestat[4:])
	return append(line, '}')
}

// appendFdstat shows only the first sixteen rights, as wazero does.
func appendFdstat(line, fdstat []byte) []byte {
	line = fileTypes.append(append(line, "{filetype="...), uint32(fdstat[0]))
	line = appendFlags16(append(line, ",fdflags="...), fdFlags, fdstat[2:])
	line = appendFlags16(append(line, ",fs_rights_base="...), rights, fdstat[8:])
	line = appendFlags16(append(line, ",fs_rights_inheriting="...), rights, fdstat[16:])
	return append(line, '}')
}

func appendFilestat(line, filestat []byte) []byte {
	line = fileTypes.append(append(line, "{filetype="...), uint32(filestat[16]))
	line = appendInt64(append(line, ",size="...), filestat[32:])
	line = appendInt64(append(line, ",mtim="...), filestat[48:])
	return append(line, '}')
}

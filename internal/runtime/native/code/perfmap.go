package code

import (
	"fmt"
	"os"
	"sync"
)

// perfMap is the file in which perf looks up code that is in no executable.
var perfMap = sync.OnceValues(func() (*os.File, error) {
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	// Anybody can write to that folder, so whatever is there must not be opened.
	_ = os.Remove(path)
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
})

// OpenPerfMap creates this process's map, unless it has done so.
func OpenPerfMap() error {
	_, err := perfMap()
	return err
}

// describe adds a segment to the map, if the module has names for it.
func (m Source) describe(s *Segment) {
	if m.PerfName == nil {
		return
	}
	var lines []byte
	for i, f := range s.Module.Funcs {
		name, end := "(helper)", uint32(len(s.Module.Code))
		if s.First+i < m.Defined {
			name = m.PerfName(m.Imported + uint32(s.First+i))
		}
		if i+1 < len(s.Module.Funcs) {
			end = s.Module.Funcs[i+1].Start
		}
		lines = fmt.Appendf(lines, "%x %x %s\n", s.address(i), end-f.Start, name)
	}
	if file, err := perfMap(); err == nil {
		_, _ = file.Write(lines) // a full disk costs perf its names, and nothing else
	}
}

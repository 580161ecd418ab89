package tamarack

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/tamarack/tamarack/internal/format/debuginfo"
	"github.com/tamarack/tamarack/internal/format/wasm/validate"
	"github.com/tamarack/tamarack/internal/runtime/native"
	"github.com/tamarack/tamarack/wasm"
)

func (c Config) openPerfMap() error {
	if !c.PerfMap {
		return nil
	}
	if c.Backend != Native || runtime.GOOS != "linux" {
		return fmt.Errorf("a perf map needs the %s backend on Linux", Native)
	}
	if err := native.OpenPerfMap(); err != nil {
		return fmt.Errorf("cannot make a perf map: %w", err)
	}
	return nil
}

func (e *Engine) nativeModule(m *validate.Module) native.Module {
	described := native.Module{Imported: m.Imported[wasm.ExternFunc], Defined: len(m.Funcs)}
	if e.config.PerfMap {
		names := debuginfo.New(m.Module, nil)
		described.PerfName = func(function uint32) string { return cmp.Or(names.Name(function), fmt.Sprint("function ", function)) }
	}
	return described
}

package tamarack

import (
	"errors"
	"fmt"
	"time"

	"github.com/tamarack/tamarack/internal/format/debuginfo"
	"github.com/tamarack/tamarack/internal/runtime/native/fiber"
	"github.com/tamarack/tamarack/internal/runtime/native/preempt"
	"github.com/tamarack/tamarack/internal/runtime/store"
	"github.com/tamarack/tamarack/wasm"
)

// SamplePeriod is the processor time between two samples of one thread.
const SamplePeriod time.Duration = preempt.TickPeriod

// A Sample is processor time that a guest has used, and where.
type Sample struct {
	Stack Stack
	// Host is empty if the guest's own code used the time. Else it names what Go did
	// for it: a host function as "module.name", or the engine's work in parentheses.
	Host string
	CPU  time.Duration // a multiple of SamplePeriod
}

// Sample passes samples of all the engine's guests, running ones too, to receive
// until stop is called. Guests call receive on their own goroutines and wait for it,
// and one that has taken a sample may still do so after stop. An engine has one
// receiver at a time. Package profile writes samples for pprof.
func (e *Engine) Sample(receive func(Sample)) (stop func(), err error) {
	if e.config.Backend != Native {
		return nil, fmt.Errorf("profiling needs the %s backend, not the %s", Native, e.config.Backend)
	}
	if e.config.Checked {
		return nil, errors.New("profiling needs signals, which checked mode does without")
	}
	if err := fiber.CheckTicks(); err != nil {
		return nil, fmt.Errorf("profiling needs a timer of processor time: %w", err)
	}
	sampler := store.Sampler(func(s store.Sample) { receive(Sample{Stack{}.with(s.Frames), hostName(s), s.CPU}) })
	if !e.sampler.CompareAndSwap(nil, &sampler) {
		return nil, errors.New("the engine is being profiled already")
	}
	return func() { e.sampler.CompareAndSwap(&sampler, nil) }, nil
}

func hostName(s store.Sample) string {
	if s.Activity != "" {
		return "(" + s.Activity + ")"
	}
	if s.Host == nil {
		return ""
	}
	var index uint32
	for _, imported := range s.Host.Instance.Module.Imports {
		if imported.Kind != wasm.ExternFunc {
			continue
		}
		if index == s.Host.Index {
			return debuginfo.Printable(imported.Module + "." + imported.Name)
		}
		index++
	}
	return "(host function)"
}

package instance

import (
	"sync"

	"github.com/tamarack/tamarack"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/internal/definition"
	"github.com/tetratelabs/wazero/internal/failure"
	"github.com/tetratelabs/wazero/internal/host"
)

// A hostFunc is a function of a host module. Most are never imported, so its extern is made on demand.
type hostFunc struct {
	*host.Func
	template *Template
	index    uint32

	prepare sync.Once
	made    *tamarack.HostFunc
}

// A body is that of a raw host function of Tamarack.
type body = func(c *tamarack.Caller, stack []uint64) error

func (f *hostFunc) definition() api.FunctionDefinition { return f.template.Definitions.Func(f.index) }

func (f *hostFunc) extern() *tamarack.HostFunc {
	f.prepare.Do(func() {
		t, _ := definition.FuncType(f.Params, f.Results) // The builder has checked them.
		f.made = tamarack.NewRawHostFunc(t, f.template.listeners.Around(f.index, f.body()))
	})
	return f.made
}

// body returns what a guest's call runs. A panic in it becomes its error.
func (f *hostFunc) body() body {
	withModule, _ := f.Go.(api.GoModuleFunction)
	plain, _ := f.Go.(api.GoFunction)
	direct := f.Body
	return func(c *tamarack.Caller, stack []uint64) (err error) {
		hasReturned := false
		defer func() {
			if !hasReturned {
				err = f.recovered(recover())
			}
		}()
		switch {
		case direct != nil:
			err = direct(c, Of(c), stack)
		case withModule != nil:
			withModule.Call(ContextOf(c), Of(c), stack)
		default:
			plain.Call(ContextOf(c), stack)
		}
		hasReturned = true
		return err
	}
}

func (f *hostFunc) recovered(value any) error {
	if restore, ok := value.(*restoring); ok {
		return restore
	}
	return failure.Recovered(value, f.definition())
}

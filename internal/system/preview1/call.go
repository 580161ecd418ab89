package preview1

import (
	"cmp"

	"github.com/tamarack/tamarack/internal/system/abi"
	"github.com/tamarack/tamarack/internal/system/stream"
	"github.com/tamarack/tamarack/wasm"
)

// A call is one invocation of a function by a guest. It is passed by value, so that
// it stays off the heap.
type call struct {
	*Process
	stop stream.Interrupt
	mem  memory
}

// A Function is one of the functions that a guest can import.
type Function struct {
	Name    string
	Params  []wasm.ValType
	Results []wasm.ValType
	run     func(c call, args []uint64) error
	// instant is set if the function neither waits nor uses a descriptor, so that
	// Close need not wait for it.
	instant bool
	// transfers is set if the function reads or writes, to the rights that it needs; see solo.go.
	transfers abi.Rights
	// Brief is set if the function never waits, and keeps its thread to itself.
	Brief bool
}

// Call runs f, whose arguments are the raw values in args, and returns the result for the
// guest. An error means that the guest must end: it is an [Exit], [ErrClosed] or the error
// of stop. The exception is [ErrTableFull], which comes with EMFILE, so that the caller
// can choose between ending the guest and letting it go on.
func (f *Function) Call(stop stream.Interrupt, p *Process, mem []byte, args []uint64) (abi.Errno, error) {
	err := errNotSolo
	switch {
	case p.Closed():
		return 0, ErrClosed
	case f.instant:
		err = f.run(call{p, stop, mem}, args)
	case f.transfers != 0:
		err = p.transferSolo(stop, f.transfers, mem, args)
	}
	if err == errNotSolo {
		err = f.runCounted(call{p, stop, mem}, args)
	}
	if err == nil {
		return abi.Success, nil
	}
	if _, exit := err.(Exit); exit {
		return 0, err
	}
	switch err {
	case abi.ECANCELED:
		return 0, cmp.Or(stop.Err(), ErrClosed)
	case ErrTableFull:
		return abi.EMFILE, err
	}
	return abi.ErrnoOf(err), nil
}

// runCounted makes Close wait for the call, however that ends.
func (f *Function) runCounted(c call, args []uint64) error {
	open := c.enter()
	defer c.leave()
	if !open {
		return abi.ECANCELED
	}
	err := f.run(c, args)
	if err == abi.EBADF && c.Closed() { // Close took the descriptor away
		return abi.ECANCELED
	}
	return err
}

func (f Function) asInstant() Function {
	f.instant = true
	return f
}

func (f Function) asTransfer(needed abi.Rights) Function {
	f.transfers = needed
	return f
}

func (f Function) asBrief() Function {
	f.Brief = true
	return f
}

func (f Function) withoutResult() Function {
	f.Results = nil
	return f
}

package code

import (
	"fmt"
	"sync"

	"github.com/tamarack/tamarack/internal/runtime/raw"
	"github.com/tamarack/tamarack/internal/runtime/vmem"
)

// A Draft is writable memory for a module's code, in the place where that is to run. It
// belongs to this process alone, and starts at a page, as arm64's adrp assumes.
//
// [Draft.Load] takes the memory over, or [Draft.Discard] frees it.
type Draft struct {
	Checked bool // the code is

	pages codePages
	code  []byte
}

// codePages are whole pages that are writable until they are sealed, and executable after.
type codePages interface {
	bytes() []byte
	seal() error
	free()
}

// Allocate gives d room for so many bytes of code, once. It is a machcode.Room.
func (d *Draft) Allocate(size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	newPages := newArenaPages
	if d.Checked {
		newPages = newOwnPages
	}
	pages, err := newPages(size)
	if err != nil {
		return nil, fmt.Errorf("cannot make room for %d bytes of code: %w", size, err)
	}
	d.pages = pages
	d.code = pages.bytes()[:size]
	return d.code, nil
}

// Discard frees the memory that d still has.
func (d *Draft) Discard() {
	if d.pages != nil {
		d.pages.free()
	}
	d.pages, d.code = nil, nil
}

// Install returns the address of an executable copy of code, which stays for good.
func Install(code []byte) (uintptr, error) {
	pages, err := newOwnPages(len(code))
	if err != nil {
		return 0, err
	}
	copy(pages.bytes(), code)
	if err := pages.seal(); err != nil {
		pages.free()
		return 0, err
	}
	keepForGood(pages)
	return raw.Start(pages.bytes()), nil
}

var kept struct {
	sync.Mutex
	list []codePages
}

// keepForGood keeps pages reachable, and so mapped.
func keepForGood(pages codePages) {
	kept.Lock()
	defer kept.Unlock()
	kept.list = append(kept.list, pages)
}

// ownPages are for checked code, which the signal handler need not know.
type ownPages struct{ mapping *vmem.Mapping }

func newOwnPages(size int) (codePages, error) {
	mapping, err := vmem.Reserve(vmem.Exactly(uint64(size)))
	if err != nil {
		return nil, err
	}
	if err := mapping.Commit(uint64(size)); err != nil {
		mapping.Release()
		return nil, err
	}
	return ownPages{mapping}, nil
}

func (p ownPages) bytes() []byte { return p.mapping.Bytes() }
func (p ownPages) seal() error   { return p.mapping.MakeExecutable() }
func (p ownPages) free()         { p.mapping.Release() }

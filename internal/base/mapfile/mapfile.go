// Package mapfile reads large files without copying them.
package mapfile

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// worthMapping is the size below which reading is as quick.
const worthMapping = 256 << 10

// View calls use with a file's content, and returns its error. The content changes
// with the file, so use must copy it and then rely only on the copy. If the file shrinks
// or the disk fails while use reads it, on this goroutine or through [InParallel], that
// ends use with an error.
func View(path string, use func(content []byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	size := int(info.Size())
	fitsInt := int64(size) == info.Size()
	if size >= worthMapping && fitsInt {
		// A file that cannot be mapped is read instead.
		content, unmap, err := mapFile(file, size)
		if err == nil {
			defer unmap()
			return guarded(path, content, use)
		}
	}
	var content bytes.Buffer
	content.Grow(max(size, 0) + bytes.MinRead)
	if _, err := content.ReadFrom(file); err != nil {
		return err
	}
	return use(content.Bytes())
}

// guarded calls use, and turns a memory fault in the mapped content into an error.
func guarded(path string, content []byte, use func([]byte) error) (err error) {
	previous := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(previous)
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fmt.Errorf("read %s: the file has shrunk, or its disk has failed", path)
		default:
			panic(fault)
		}
	}()
	return use(content)
}

// InParallel calls read with each number below n, on the wanted number of goroutines, but on at
// least one and at most one for each processor. If a call faults or panics, InParallel waits for
// the others and then panics in the caller's goroutine, where View can recover a fault.
func InParallel(n, wanted int, read func(i int)) {
	var next atomic.Int64
	panics := make([]any, max(1, min(wanted, runtime.GOMAXPROCS(0))))
	work := func(worker int) {
		previous := debug.SetPanicOnFault(true)
		defer debug.SetPanicOnFault(previous)
		defer func() { panics[worker] = recover() }()
		for {
			i := next.Add(1) - 1
			if i >= int64(n) {
				return
			}
			read(int(i))
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < len(panics); worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	for _, p := range panics {
		if p != nil {
			panic(p)
		}
	}
}

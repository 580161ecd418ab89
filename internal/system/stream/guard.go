package stream

import (
	"io"
	"time"
)

// A guard ends a blocked Write, one at a time, when its guest must stop. A Write that
// returns promptly costs only the setting of a timer; for one that does not, the timer
// starts a goroutine that watches.
type guard struct {
	deadline deadline
	signal   *Signal
	timer    *time.Timer

	stop     Interrupt     // of the Write under way
	returned chan struct{} // closed when a Write that is being watched has returned
	watched  chan mishap   // delivers once the watcher has done with the writer
}

func newGuard(d deadline, signal *Signal) *guard {
	return &guard{deadline: d, signal: signal, returned: make(chan struct{}), watched: make(chan mishap)}
}

// write leaves no deadline behind, however the Write ends.
func (g *guard) write(stop Interrupt, w io.Writer, buf []byte) (int, error) {
	g.stop = stop
	if g.timer == nil {
		g.timer = time.AfterFunc(patience, g.watch)
	} else {
		g.timer.Reset(patience)
	}
	defer g.standDown()
	return w.Write(buf)
}

func (g *guard) standDown() {
	var m mishap
	if !g.timer.Stop() {
		close(g.returned)
		m = <-g.watched
		g.returned = make(chan struct{})
	}
	g.stop = nil
	m.raise()
}

func (g *guard) watch() {
	var m mishap
	defer func() { g.watched <- m }()
	select {
	case <-g.returned:
		return
	case <-g.stop.Done():
	case <-g.stop.Closed():
	case <-g.signal.done():
	}
	m.catch(func() { g.deadline.expire(g.returned, nil) })
}

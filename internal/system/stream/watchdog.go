package stream

import (
	"io"
	"time"
)

// A watchdog ends a blocked Write when its guest must stop. It serves one Write at a
// time. A Write that returns promptly costs only the setting of a timer. Otherwise
// the timer starts a goroutine, which waits for an interrupt and then expires the deadline.
type watchdog struct {
	deadline deadline
	signal   *Signal
	timer    *time.Timer

	stop     Interrupt      // of the Write under way
	returned chan struct{}  // closed when a Write that is being watched has returned
	watched  chan hostPanic // delivers once that goroutine no longer uses the writer
}

func newWatchdog(d deadline, signal *Signal) *watchdog {
	return &watchdog{deadline: d, signal: signal, returned: make(chan struct{}), watched: make(chan hostPanic)}
}

// write leaves no deadline behind, however the Write ends.
func (dog *watchdog) write(stop Interrupt, w io.Writer, buf []byte) (int, error) {
	dog.stop = stop
	if dog.timer == nil {
		dog.timer = time.AfterFunc(blockedAfter, dog.watch)
	} else {
		dog.timer.Reset(blockedAfter)
	}
	defer dog.standDown()
	return w.Write(buf)
}

// standDown stops the timer or, if that has fired, waits for watch to return.
func (dog *watchdog) standDown() {
	var caught hostPanic
	if !dog.timer.Stop() {
		close(dog.returned)
		caught = <-dog.watched
		dog.returned = make(chan struct{})
	}
	dog.stop = nil
	caught.raise()
}

func (dog *watchdog) watch() {
	var caught hostPanic
	defer func() { dog.watched <- caught }()
	select {
	case <-dog.returned:
		return
	case <-dog.stop.Done():
	case <-dog.stop.Closed():
	case <-dog.signal.done():
	}
	caught.catch(func() { dog.deadline.expire(dog.returned, nil) })
}

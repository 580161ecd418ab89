package preview1

import (
	"cmp"
	"io"
	"math"
	"slices"
	"time"

	"github.com/tamarack/tamarack/internal/system/abi"
)

const (
	subscriptionSize = 48
	eventSize        = 32
	maxSubscriptions = 4096
	absoluteTime     = 1 // a flag of a clock subscription
)

// The offsets of the fields of a subscription record.
const (
	subscriptionKind    = 8
	subscriptionSubject = 16 // a clock's id or a descriptor
	subscriptionTimeout = 24
	subscriptionFlags   = 40
)

// The offsets of the fields of an event record.
const (
	eventOutcome   = 8 // the errno in 16 bits, and then the kind
	eventAvailable = 16
	eventFlags     = 24
)

// The kinds of subscriptions and events.
const (
	eventClock = iota
	eventRead
	eventWrite
)

// A subscription is something that poll_oneoff waits for.
type subscription struct {
	userdata uint64
	kind     byte
	failure  error
	timeout  time.Duration // of a clock, counted from the start of the call
	source   *descriptor   // of a read or write, in use for the whole call
}

func (c call) pollOneoff(inAt, outAt address, count uint32, resultAt address) error {
	if count == 0 || count > maxSubscriptions {
		return abi.EINVAL
	}
	in, inErr := c.mem.array(inAt, count, subscriptionSize)
	out, outErr := c.mem.array(outAt, count, eventSize)
	result, resultErr := c.mem.bytes(resultAt, 4)
	if err := cmp.Or(inErr, outErr, resultErr); err != nil {
		return err
	}

	subscriptions := make([]subscription, 0, 8)
	defer func() {
		for _, s := range subscriptions {
			if s.source != nil {
				s.source.release()
			}
		}
	}()
	for ; len(in) > 0; in = in[subscriptionSize:] {
		subscriptions = append(subscriptions, c.subscribe(in))
	}
	events, err := c.await(subscriptions, out)
	if err == abi.ECANCELED {
		recallReads(subscriptions)
	}
	if err == nil {
		le.PutUint32(result, uint32(events))
	}
	return err
}

func recallReads(subscriptions []subscription) {
	for _, s := range subscriptions {
		if s.source != nil && s.source.input != nil {
			s.source.input.Recall()
		}
	}
}

func (c call) subscribe(record []byte) subscription {
	s := subscription{userdata: le.Uint64(record), kind: record[subscriptionKind]}
	subject := le.Uint32(record[subscriptionSubject:])
	switch s.kind {
	case eventClock:
		nanoseconds := le.Uint64(record[subscriptionTimeout:])
		flags := le.Uint16(record[subscriptionFlags:])
		s.timeout, s.failure = c.timeout(clockID(subject), nanoseconds, flags)
	case eventRead:
		s.source, s.failure = c.descriptors.use(subject, abi.RightPoll|abi.RightRead)
	case eventWrite:
		s.source, s.failure = c.descriptors.use(subject, abi.RightPoll|abi.RightWrite)
	default:
		s.failure = abi.EINVAL
	}
	return s
}

func (c call) timeout(id clockID, nanoseconds uint64, flags uint16) (time.Duration, error) {
	if id > clockThread || flags&^absoluteTime != 0 {
		return 0, abi.EINVAL
	}
	if flags == absoluteTime {
		now, _ := c.now(id)
		nanoseconds -= min(now, nanoseconds)
	}
	return time.Duration(min(nanoseconds, math.MaxInt64)), nil
}

// await writes events to out as soon as there are some, and counts them.
func (c call) await(subscriptions []subscription, out []byte) (int, error) {
	if c.sleep != nil && !slices.ContainsFunc(subscriptions, subscription.endsOtherwise) {
		earliest := earliestTimeout(subscriptions)
		c.sleep(earliest)
		return report(subscriptions, earliest, out), nil
	}
	wake := c.signal.Join()
	defer c.signal.Leave(wake)
	var alarm <-chan time.Time
	var waited, earliest time.Duration
	for {
		if events := report(subscriptions, waited, out); events > 0 {
			return events, nil
		}
		if alarm == nil {
			earliest = earliestTimeout(subscriptions)
			if earliest > 0 {
				alarm = c.clock.After(earliest)
			}
		}
		rang, err := c.signal.Wait(c.stop, wake, alarm)
		if err != nil {
			return 0, err
		}
		if rang {
			waited = earliest
		}
	}
}

// endsOtherwise reports whether s can have an event before any time has passed.
func (s subscription) endsOtherwise() bool {
	return s.kind != eventClock || s.failure != nil || s.timeout == 0
}

// earliestTimeout returns the shortest timeout, or 0 if there is none. A timeout of 0
// cannot be among them, since it would have been reported already.
func earliestTimeout(subscriptions []subscription) (earliest time.Duration) {
	for _, s := range subscriptions {
		if s.kind == eventClock && (earliest == 0 || s.timeout < earliest) {
			earliest = s.timeout
		}
	}
	return earliest
}

// report writes an event to out for each subscription that has occurred, and counts them.
func report(subscriptions []subscription, waited time.Duration, out []byte) (events int) {
	for _, s := range subscriptions {
		if !s.occurred(waited) {
			continue
		}
		event := out[events*eventSize:][:eventSize]
		le.PutUint64(event, s.userdata)
		le.PutUint64(event[eventOutcome:], uint64(abi.ErrnoOf(s.failure))|uint64(s.kind)<<16)
		le.PutUint64(event[eventAvailable:], s.available())
		le.PutUint64(event[eventFlags:], 0)
		events++
	}
	return events
}

// occurred reports whether s has an event once the call has waited that long. A
// descriptor whose writes wait, and never give EAGAIN, always counts as writable.
func (s *subscription) occurred(waited time.Duration) bool {
	switch {
	case s.failure != nil:
		return true
	case s.kind == eventClock:
		return s.timeout <= waited
	case s.source.listener != nil:
		return s.source.listener.Ready()
	case s.source.conn != nil && s.kind == eventRead:
		return s.source.conn.Readable()
	case s.source.conn != nil:
		return s.source.conn.Writable()
	case s.kind == eventRead && s.source.input != nil:
		return s.source.steady || s.source.input.Ready()
	}
	return true
}

// available returns what is left to read of a file, and 1 where that is not known.
func (s *subscription) available() uint64 {
	if s.source == nil {
		return 0
	}
	if file := s.source.file; file != nil && s.kind == eventRead {
		stat, statErr := file.Stat()
		position, seekErr := file.Seek(0, io.SeekCurrent)
		if statErr == nil && seekErr == nil {
			return stat.Size - min(uint64(position), stat.Size)
		}
	}
	return 1
}

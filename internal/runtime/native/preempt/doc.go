// Package preempt makes a running guest yield to Go, so that its call can be cancelled and
// it does not keep a processor from others.
//
// # The problem
//
// A call into a guest takes about 13 ns. That leaves no time to register with the call's
// context or to set a timer. And guarded code never looks whether it should stop, so only a
// signal to its thread can interrupt it. Somebody must therefore notice the few calls that run
// long, and know which thread each is on, at almost no cost to all the others.
//
// # Checking in
//
// Each fiber has a Watch, and a Beacon that the assembly can reach. On every way into a guest,
// the assembly compares the current thread with Beacon.Runner. If they are equal, which is the
// usual case, that is all. If not, the fiber checks in: it records its thread, and joins the
// monitor's list.
//
// The monitor is a goroutine that exists while calls are being made. In each round, every
// 0.6 ms, it clears the Runner of every watch on its list. If that is still clear at the next
// round, the guest has not been entered since. So either it is not running, and its watch is
// dropped, or it has been running for a whole round, and is interrupted.
//
// # Registering
//
// A call that has been interrupted once has shown that it is long, so it can afford
// context.AfterFunc. It is then registered: the context interrupts it at once, and the monitor
// drops it. A call is thus reached within two rounds of its start, and without delay after that.
// A guest that often calls Go may never be interrupted. It needs no help, since each such call
// polls the context.
//
// # When no goroutine can run
//
// The monitor and a context's timer both need one of Go's processors, and guests may be
// holding them all. Two kinds of kernel timer cover that, for guarded code. A tick signals each
// thread after every 10 ms of its own processor time. An alarm signals it once, at a deadline
// that is near or at the end of a turn. A turn is the short time for which a long call may run
// while others wait for a processor; see turn.go.
//
// # Invariants
//
//   - A guest whose own code is running is on the monitor's list, or is registered.
//   - No goroutine signals a thread unless Beacon.GoSP says that it is in guest code, and no alarm
//     is set while the host's code runs. A signal would cut short some of its system calls. Ticks
//     do come at any time, but only to a thread that is using its processor.
//   - The monitor's lock guards all that another goroutine may see of a watch.
//
// Read watch.go first, then monitor.go, alarm.go and turn.go. The other files deal with the system.
package preempt

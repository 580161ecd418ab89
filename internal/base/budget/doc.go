// Package budget bounds the time and the memory that compiling a module may take, and lets a
// compilation be cancelled in the middle of a function. Without it, a small hostile module could
// keep the compiler busy for hours, or exhaust the process's memory.
//
// # Time
//
// Most of the compiler takes time linear in the size of the code. In a few places two
// dimensions of a function multiply, such as its locals and its blocks. Each such place is a Cost,
// and calls Meter.Spend before it does the work. Work is counted in steps. A function, and the
// module as a whole, may take a number of steps that is linear in its size.
//
// # Memory
//
// Memory is estimated from what the passes count, not measured. A pass reports the size of its
// working storage with Meter.Hold, and the size of results that outlive the function with
// Meter.Keep. The results of all functions, together with the working storage of the most
// demanding one, must fit in the Limit.
//
// Functions are compiled in parallel, and several modules may be compiled at once. So each job
// also reserves its estimate from memory that the whole process shares, and may have to wait.
//
// # Invariants
//
//   - Whether a module is refused depends only on its code and the limit. It never depends on
//     scheduling, the number of processors or the garbage collector.
//   - Waiting for memory can delay a job, but cannot fail it or deadlock.
//   - A Meter ends a job by a panic, which Meter.Run turns back into an error. Code that recovers
//     panics within a job must call PassOn.
//
// # Files
//
// cost.go lists what is counted, and limit.go has the limit on memory and the error. meter.go
// measures one function, and account.go adds up the functions of a module. reservation.go shares
// memory among concurrent jobs.
package budget

package sys

// ClockResolution is the length of a clock's tick in nanoseconds, at least 1.
type ClockResolution uint32

// Walltime reads a clock of the time of day, as seconds and nanoseconds since the Unix epoch.
type Walltime func() (sec int64, nsec int32)

// Nanotime reads a clock that never goes back, as nanoseconds since any fixed moment.
type Nanotime func() int64

// Nanosleep returns after ns nanoseconds or more.
type Nanosleep func(ns int64)

// Osyield lets others run, for a guest that waits in a loop.
type Osyield func()

// Package container holds the few helpers that let the compiler's passes reuse
// their buffers from one function to the next.
package container

import "slices"

// Zeroed returns a slice of n zero elements, in s's storage if that suffices.
func Zeroed[T any](s []T, n int) []T {
	s = Sized(s, n)
	clear(s)
	return s
}

// Filled returns a slice of n copies of x, in s's storage if that suffices.
func Filled[T any](s []T, n int, x T) []T {
	s = Sized(s, n)
	for i := range s {
		s[i] = x
	}
	return s
}

// Sized returns a slice of n elements, in s's storage if that suffices. The elements are not
// cleared, so the caller must set each before reading it.
func Sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Extended returns s with zero elements appended until it has at least n.
func Extended[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return append(s, make([]T, n-len(s))...)
}

// Double doubles the capacity of a buffer that is nearly full. A pass calls it now and then
// between appends, which would grow a long buffer in small steps and leave four times its size as garbage.
func Double[T any](s *[]T) {
	if len(*s) > cap(*s)/8*7 {
		*s = append(make([]T, 0, 2*cap(*s)), *s...)
	}
}

// Pop removes and returns the last element of a stack.
func Pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	x := (*stack)[last]
	*stack = (*stack)[:last]
	return x
}

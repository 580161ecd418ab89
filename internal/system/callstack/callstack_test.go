package callstack

import "testing"

func outer(f func() bool) bool { return f() }

func nest(depth int, f func() bool) bool {
	if depth == 0 {
		return f()
	}
	return nest(depth-1, f)
}

func TestContains(t *testing.T) {
	underOuter := func() bool { return Contains(outer) }
	if underOuter() {
		t.Error("found a function that is not running")
	}
	if !outer(func() bool { return nest(500, underOuter) }) {
		t.Error("missed a distant caller")
	}
	onAnotherGoroutine := func() bool {
		found := make(chan bool)
		go func() { found <- underOuter() }()
		return <-found
	}
	if outer(onAnotherGoroutine) {
		t.Error("found the caller of another goroutine")
	}
}

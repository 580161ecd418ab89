package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/tamarack/tamarack/internal/base/parallel"
)

func TestEach(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	const n, firstBad = 1000, 500
	for range 50 {
		runs := make([]int, n)
		err := parallel.Each(t.Context(), n, func(failed *bool, job int) error {
			runs[job]++
			if *failed {
				t.Error("a worker is used after its error")
			}
			*failed = job >= firstBad
			if *failed {
				return fmt.Errorf("job %d", job)
			}
			return nil
		})
		if fmt.Sprint(err) != "job 500" || !slices.Equal(runs[:firstBad], slices.Repeat([]int{1}, firstBad)) {
			t.Fatalf("error %v, runs %v", err, runs)
		}
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := parallel.Each(ctx, 3, func(*struct{}, int) error { return errors.New("ran") }); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

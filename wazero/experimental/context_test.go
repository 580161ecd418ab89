package experimental_test

import (
	"testing"

	"github.com/tetratelabs/wazero/experimental"
)

func TestNilHooksLeaveTheContext(t *testing.T) {
	ctx := t.Context()
	if experimental.WithCloseNotifier(ctx, nil) != ctx || experimental.WithMemoryAllocator(ctx, nil) != ctx {
		t.Error("a nil hook made a new context")
	}
}

func TestCompilationWorkers(t *testing.T) {
	if got := experimental.GetCompilationWorkers(t.Context()); got != 1 {
		t.Errorf("by default there are %d", got)
	}
	for asked, want := range map[int]int{-1: 1, 0: 1, 5: 5} {
		if got := experimental.GetCompilationWorkers(experimental.WithCompilationWorkers(t.Context(), asked)); got != want {
			t.Errorf("asking for %d gives %d", asked, got)
		}
	}
}

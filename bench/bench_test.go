package main

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestResultsShowTheBestRunAndNoMeanAfterAFailure(t *testing.T) {
	r := results{
		programs: []program{{Name: "a"}, {Name: "b"}},
		engines:  []engine{{name: baseline}, {name: "fast"}, {name: "flaky"}},
		best:     map[cell]figures{},
		failed:   map[cell]bool{},
	}
	for at, times := range map[cell][]float64{
		{"a", baseline}: {100, 150}, {"a", "fast"}: {60, 50}, {"a", "flaky"}: {200},
		{"b", baseline}: {400}, {"b", "fast"}: {200}, {"b", "flaky"}: {1},
	} {
		for _, time := range times {
			r.record(at, figures{runTime: time}, nil)
		}
	}
	r.record(cell{"b", "flaky"}, figures{}, errors.New("wrong output"))
	want := [][]string{
		{"Run", baseline, "fast", "flaky"},
		{"a", "100.0", "50.0  0.50×", "200.0  2.00×"},
		{"b", "400.0", "200.0  0.50×", "failed"},
		{"geometric mean", "200.0", "100.0  0.50×", "failed"},
	}
	if got := r.rows("Run", r.programs, runTime); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// At a small size, Tamarack must agree with Wasmtime on each workload, and the
// harness must see that the result is not the manifest's.
func TestWorkloadsAreChecked(t *testing.T) {
	scratch := t.TempDir()
	programs, err := loadPrograms("workloads", nil, scratch)
	if err != nil {
		t.Fatal(err)
	}
	engines, err := prepareEngines(t.Context(), []string{baseline, "tamarack"}, programs, scratch)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range programs {
		if p.Pause {
			continue // they are slow at any size, and share their code with the others
		}
		p.Size = 20
		_, err := measure(t.Context(), engines[0], p, time.Minute, scratch)
		if err == nil {
			t.Fatalf("%s: a wrong result passed", p.Name)
		}
		if _, scanErr := fmt.Sscanf(strings.ReplaceAll(err.Error(), ",", ""), "the result is %s", &p.Result); scanErr != nil {
			t.Fatalf("%s: %v", p.Name, err)
		}
		if measured, err := measure(t.Context(), engines[1], p, time.Minute, scratch); err != nil || measured[runPeak] == 0 {
			t.Errorf("%s: got %v, %v", p.Name, measured, err)
		}
	}
}

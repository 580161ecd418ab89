package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/tamarack/tamarack/bench/child"
)

// A metric is one thing that is measured. Less is better.
type metric int

const (
	runTime metric = iota
	compileTime
	compilePeak
	runPeak
	longestPause
	callTime
	numMetrics
)

// figures holds sizes in megabytes, callTime in nanoseconds, and other times in milliseconds.
type figures [numMetrics]float64

// measure runs a program once, in a new process, and checks its output.
func measure(ctx context.Context, e engine, p program, timeout time.Duration, scratch string) (figures, error) {
	job := child.Job{
		Wasm:    p.Wasm,
		Report:  filepath.Join(scratch, "report.json"),
		Args:    append([]string{p.Name}, p.Args...),
		Invoke:  p.Invoke,
		Size:    p.Size,
		Threads: p.Threads,
	}
	if p.Folder {
		job.Folder = filepath.Join(scratch, "folder")
		if err := os.Mkdir(job.Folder, 0o700); err != nil {
			return figures{}, err
		}
		defer os.RemoveAll(job.Folder)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stdout, err := runChild(ctx, e, job, p.Stdin)
	if err != nil {
		return figures{}, err
	}
	if err := p.check(stdout); err != nil {
		return figures{}, err
	}
	report, err := takeReport(job.Report)
	if err != nil {
		return figures{}, err
	}
	measured := figures{
		runTime:     float64(report.Run) / 1e6,
		compileTime: float64(report.Compile) / 1e6,
		compilePeak: float64(report.CompilePeak) / 1e6,
		runPeak:     float64(report.Peak) / 1e6,
	}
	switch p.headline() {
	case callTime:
		measured[callTime], _, err = parseKernel(stdout)
	case longestPause:
		var nanoseconds float64
		nanoseconds, err = strconv.ParseFloat(string(bytes.TrimSpace(stdout)), 64)
		measured[longestPause] = nanoseconds / 1e6
	}
	return measured, err
}

func runChild(ctx context.Context, e engine, job child.Job, stdin string) (stdout []byte, err error) {
	encoded, err := json.Marshal(job)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, e.command[0], slices.Concat(e.command[1:], []string{string(encoded)})...)
	if stdin != "" {
		file, err := os.Open(stdin)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		cmd.Stdin = file
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err = cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w\n%.2000s", cmp.Or(ctx.Err(), err), stderr.Bytes())
	}
	return stdout, nil
}

// takeReport reads a report and removes it, so that it never counts for a later run.
func takeReport(path string) (report child.Report, err error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return report, err
	}
	if err := json.Unmarshal(encoded, &report); err != nil {
		return report, err
	}
	return report, os.Remove(path)
}

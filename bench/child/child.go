// Package child is the protocol between the harness and the process that runs
// one program on one engine. The process gets a Job as its only argument, gives
// its standard streams to the guest, and writes a Report.
package child

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"time"
)

// A Job is one run of one module.
type Job struct {
	Wasm   string   // the module's file
	Report string   // the file to write
	Args   []string // of a WASI command, its name first
	Folder string   // to grant the command as /, unless it is empty
	// Invoke names a function from i32 to i64 to call with Size, in place of
	// running a command. The sum of its results is printed.
	Invoke string
	Size   int32
	// Threads, if not zero, is the number of instances that run at once. They
	// import one shared memory of one page as env.memory.
	Threads int
}

// A Report is what a run cost.
type Report struct {
	Compile, Run      time.Duration // Run includes instantiation
	CompilePeak, Peak int64         // the most resident bytes after compiling, and at the end
}

// An Engine runs the one module that it has compiled.
type Engine interface {
	Compile(wasm []byte) error
	// Command instantiates the module with WASI and calls _start.
	Command(job Job) error
}

// An Invoker is an Engine that also runs the jobs that name a function.
type Invoker interface {
	// Invoke calls a function in a new instance. It is called from job.Threads
	// goroutines at once.
	Invoke(job Job) (int64, error)
}

// Main is the main function of a child process.
func Main(engine Engine) {
	log.SetFlags(0)
	var job Job
	if len(os.Args) != 2 || json.Unmarshal([]byte(os.Args[1]), &job) != nil {
		log.Fatalf("usage: %s JOB, where JOB is a child.Job in JSON", os.Args[0])
	}
	if err := job.measure(engine); err != nil {
		log.Fatal(err)
	}
}

func (job Job) measure(engine Engine) error {
	wasm, err := os.ReadFile(job.Wasm)
	if err != nil {
		return err
	}
	var report Report
	report.Compile, report.CompilePeak, err = cost(func() error { return engine.Compile(wasm) })
	if err != nil {
		return err
	}
	report.Run, report.Peak, err = cost(func() error { return job.run(engine) })
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return os.WriteFile(job.Report, encoded, 0o666)
}

func (job Job) run(engine Engine) error {
	if job.Invoke == "" {
		return engine.Command(job)
	}
	invoker, ok := engine.(Invoker)
	if !ok {
		return errors.New("this engine runs only WASI commands")
	}
	results := make([]int64, max(job.Threads, 1))
	errs := make([]error, len(results))
	var threads sync.WaitGroup
	for i := range results {
		threads.Go(func() { results[i], errs[i] = invoker.Invoke(job) })
	}
	threads.Wait()
	var sum int64
	for _, result := range results {
		sum += result
	}
	fmt.Println(sum)
	return errors.Join(errs...)
}

// cost returns the time that step takes, and the process's peak memory after it.
func cost(step func() error) (elapsed time.Duration, peak int64, err error) {
	start := time.Now()
	if err := step(); err != nil {
		return 0, 0, err
	}
	elapsed = time.Since(start)
	// The peak in getrusage survives exec, so it would count the harness too.
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, 0, err
	}
	_, kilobytes, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(kilobytes, &peak)
	return elapsed, peak << 10, err
}

//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"time"
)

// An outcome is what became of a test. The empty one is that of a test that never ended.
type outcome string

const (
	passed  outcome = "passed"
	failed  outcome = "failed"
	skipped outcome = "skipped"
)

// outcomes holds those of one package's tests and subtests, by name.
type outcomes map[string]outcome

// framingMark starts each line that package testing itself prints, under -test.v=test2json.
const framingMark = "\x16"

var (
	verdictLine = regexp.MustCompile(framingMark + `\s*--- (PASS|FAIL|SKIP): (\S+) \(`)
	listedTest  = regexp.MustCompile(`(?m)^(Test|Example|Fuzz)\S*$`)
	verdicts    = map[string]outcome{"PASS": passed, "FAIL": failed, "SKIP": skipped}
)

// wholeRun is the name under which the exit status of a binary is recorded. It shows a
// crash, or a failure in TestMain, that no test takes the blame for.
const wholeRun = "(exit status)"

func (o outcomes) addVerdicts(output []byte) {
	for _, match := range verdictLine.FindAllSubmatch(output, -1) {
		o[string(match[2])] = verdicts[string(match[1])]
	}
}

// skippedTests returns the value of -test.skip.
func (b testBinary) skippedTests() string {
	pattern := b.online[b.pkg]
	if b.quick {
		pattern += "|" + b.slow
	}
	return strings.Trim(pattern, "|") // an empty alternative would match every test
}

// test runs the binary's tests. After a crash or a hang, it runs each test that had not ended in a process of its own.
func (b testBinary) test(ctx context.Context, timeout time.Duration) (outcomes, error) {
	if b.ginkgo {
		return b.testSpecs(ctx, timeout)
	}
	args := []string{"-test.v=test2json", "-test.skip=" + b.skippedTests()}
	whole, err := b.run(ctx, timeout, args...)
	if err != nil {
		return nil, err
	}
	results := outcomes{wholeRun: passed}
	results.addVerdicts(whole.output)
	if !whole.failed {
		return results, nil
	}
	results[wholeRun] = failed
	listing, err := b.run(ctx, timeout, "-test.list=.")
	if err != nil {
		return nil, err
	}
	for _, name := range listedTest.FindAllString(string(listing.output), -1) {
		if results[name] != "" {
			continue
		}
		alone, err := b.run(ctx, timeout, append(args, "-test.run=^"+name+"$")...)
		if err != nil {
			return nil, err
		}
		if alone.failed {
			results[name] = failed
		}
		results.addVerdicts(alone.output)
	}
	return results, nil
}

// testSpecs runs a Ginkgo suite.
func (b testBinary) testSpecs(ctx context.Context, timeout time.Duration) (outcomes, error) {
	reportFile := b.path(".report.json")
	if err := os.RemoveAll(reportFile); err != nil {
		return nil, err
	}
	whole, err := b.run(ctx, timeout, "-ginkgo.seed=1", "-ginkgo.no-color", "-ginkgo.json-report="+reportFile)
	if err != nil {
		return nil, err
	}
	results := outcomes{wholeRun: passed}
	if whole.failed {
		results[wholeRun] = failed
	}
	report, err := os.ReadFile(reportFile)
	if errors.Is(err, fs.ErrNotExist) {
		return results, nil // the suite has crashed
	}
	if err != nil {
		return nil, err
	}
	return results, results.addSpecs(report)
}

// addSpecs reads Ginkgo's report. Specs with the same text are numbered, as subtests are.
func (o outcomes) addSpecs(report []byte) error {
	var suites []struct {
		SpecReports []struct {
			ContainerHierarchyTexts           []string
			LeafNodeType, LeafNodeText, State string
		}
	}
	if err := json.Unmarshal(report, &suites); err != nil {
		return err
	}
	seen := map[string]int{}
	for _, suite := range suites {
		for _, spec := range suite.SpecReports {
			text := spec.LeafNodeText
			if spec.LeafNodeType != "It" {
				text = spec.LeafNodeType
			}
			name := strings.Join(append(spec.ContainerHierarchyTexts, text), "/")
			seen[name]++
			if seen[name] > 1 {
				name = fmt.Sprintf("%s#%02d", name, seen[name]-1)
			}
			switch spec.State {
			case "passed":
				o[name] = passed
			case "skipped", "pending":
				o[name] = skipped
			default:
				o[name] = failed
			}
		}
	}
	return nil
}

package difftest

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var plant = flag.Int("plant", 0, "build the compiler with each planted bug, and look for it in so many modules")

// plantedBugs are mistakes that one could make, as changes to a file under internal/compiler.
var plantedBugs = []struct{ name, file, right, wrong string }{
	{"a sum that may wrap moves into an offset", "opt/fold.go",
		"o.UpperBound(base)+c <= math.MaxUint32 && ", ""},
	{"a load is forwarded past a store that overlaps its end", "opt/forward.go",
		"startB-startA >= uint64(a.Shape.Size())", "startB != startA"},
	{"a load leaves a loop that writes to it", "opt/hoist.go",
		"o.loopWrites[id]&(1<<region) != 0", "o.loopWrites[id] == 1<<region"},
	{"a signed comparison of zero-extended values is narrowed", "opt/fold_integer.go",
		"keepsOrder && left.Op == right.Op {", "isExtension(left.Op) && left.Op == right.Op {"},
	{"an inlined function keeps its locals from the call before", "translate/translate.go",
		"inlined := t.body.frame > 0", "inlined := false"},
	{"a bounds check lets one byte too many through", "lower/bounds.go",
		"sum := l.BinaryConst(ssa.Add, address, end)", "sum := l.BinaryConst(ssa.Add, address, end-1)"},
	{"a load is folded into its user across a store", "machine/codegen/select_match.go",
		" && s.values[v].epoch == s.values[s.root].epoch", ""},
	{"a move clears a register between a comparison and its user", "backend/amd64/emit_move.go",
		"(isVector(to) || !keepFlags)", "true"},
	{"a handler expects a value in a slot that was never written", "machine/regalloc/fixed.go",
		"a.writeBack(a.values[live.value].reg)", "_ = live"},
	{"the bits of a reference are reused after a collection", "opt/number.go",
		"inst.Op == ssa.Reinterpret && o.TypeOf(inst.Args[0]) == ssa.Ref", "false"},
}

// Checked code that reaches beyond its memory has no handler, and takes the process with it.
var finding = regexp.MustCompile(`seed \d+|SIGSEGV`)

// The compiler's own checks are off, so that only the comparison can find a bug.
func TestPlantedBugsAreFound(t *testing.T) {
	for _, bug := range plantedBugs {
		t.Run(bug.name, func(t *testing.T) {
			overlay := overlayFor(t, filepath.Join("../../compiler", bug.file), bug.right, bug.wrong)
			if *plant == 0 {
				t.Skip("skipped: rebuilding takes a while; run with -plant 3000")
			}
			output, err := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", overlay, "-run", "TestNativeCodeAgrees",
				".", "-checkevery", "0", "-modules", fmt.Sprint(*plant), "-onfailure", "stop").CombinedOutput()
			found := finding.Find(output)
			if found == nil || err == nil {
				t.Fatalf("not found:\n%s", output)
			}
			t.Logf("found: %s", found)
		})
	}
}

// overlayFor returns the file with which the go command builds a changed copy of path.
func overlayFor(t *testing.T, path, right, wrong string) string {
	source, err := os.ReadFile(path)
	if err != nil || strings.Count(string(source), right) != 1 {
		t.Fatalf("%s does not have %q once; error %v", path, right, err)
	}
	write := func(name string, content []byte) string {
		name = filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(name, content, 0o666); err != nil {
			t.Fatal(err)
		}
		return name
	}
	changed := write("changed.go", []byte(strings.Replace(string(source), right, wrong, 1)))
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{path: changed}})
	if err != nil {
		t.Fatal(err)
	}
	return write("overlay.json", overlay)
}

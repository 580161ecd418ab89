package precompiled

import (
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/testing/testenv"
)

func TestCheckoutGoesByBuildID(t *testing.T) {
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	id, err := exec.Command(testenv.Tool(t, "go"), "tool", "buildid", executable).Output()
	if err != nil {
		t.Fatal(err)
	}
	if want := "executable " + strings.TrimSpace(string(id)); Build() != want {
		t.Errorf("got %q, want %q", Build(), want)
	}
}

func TestHandMadeBuildIDIsNotTrusted(t *testing.T) {
	head := "\xff Go build ID: \"redacted\"\n" + strings.Repeat(" ", 100<<10)
	first, err1 := identify(strings.NewReader(head + "one compiler"))
	second, err2 := identify(strings.NewReader(head + "another"))
	if err1 != nil || err2 != nil || first == second {
		t.Errorf("got %q (%v) and %q (%v)", first, err1, second, err2)
	}
}

func TestOnlyChecksummedVersionsNameThemselves(t *testing.T) {
	released := debug.Module{Path: modulePath, Version: "v1.0.0", Sum: "h1:a"}
	replaced := func(by debug.Module) *debug.Module {
		module := released
		module.Replace = &by
		return &module
	}
	other := debug.Module{Path: "example.com/app", Version: "v2.0.0", Sum: "h1:b"}
	for name, c := range map[string]struct {
		info debug.BuildInfo
		sum  string
	}{
		"installed":     {debug.BuildInfo{Main: released}, "h1:a"},
		"imported":      {debug.BuildInfo{Main: other, Deps: []*debug.Module{&other, &released}}, "h1:a"},
		"forked":        {debug.BuildInfo{Deps: []*debug.Module{replaced(other)}}, "h1:b"},
		"from a folder": {debug.BuildInfo{Deps: []*debug.Module{replaced(debug.Module{Path: ".."})}}, ""},
		"checkout":      {debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: "v1.0.0+dirty"}}, ""},
	} {
		sum := ""
		if release := releaseOf(&c.info); release != nil {
			sum = release.Sum
		}
		if sum != c.sum {
			t.Errorf("%s: got %q, want %q", name, sum, c.sum)
		}
	}
}

func TestOnlyOurUnchangedCommitsNameThemselves(t *testing.T) {
	commit := func(path, modified string, deps ...*debug.Module) string {
		settings := []debug.BuildSetting{{Key: "vcs.revision", Value: "abc"}, {Key: "vcs.modified", Value: modified}}
		return commitOf(&debug.BuildInfo{Main: debug.Module{Path: path}, Deps: deps, Settings: settings})
	}
	if got := commit(modulePath, "false", &debug.Module{Sum: "h1:a"}); got != "abc" {
		t.Errorf("an unchanged commit gives %q", got)
	}
	if got := commit(modulePath, "true") + commit("example.com/app", "false") + commit(modulePath, "false", new(debug.Module)); got != "" {
		t.Errorf("source that may differ gives %q", got)
	}
}

package precompiled

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"
)

const modulePath = "github.com/tamarack/tamarack"

// Build names the compiler that is running, by a string that changes with any change to its source.
// It is the first of these that applies:
//
//   - A version and its checksum, if the go command has verified them. The command and every program
//     that imports the same version then share files.
//   - A commit, for a command built from an unchanged checkout, whatever the architecture.
//   - The identity of the executable, since the source may have been edited.
//   - A random name that no other process shares.
var Build = sync.OnceValue(func() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = new(debug.BuildInfo)
	}
	if release := releaseOf(info); release != nil {
		return fmt.Sprintf("%s %s %s", release.Version, release.Sum, info.GoVersion)
	}
	if commit := commitOf(info); commit != "" {
		return fmt.Sprintf("commit %s %s", commit, info.GoVersion)
	}
	if !isLibrary(info) {
		if id, err := identifyExecutable(); err == nil {
			return "executable " + id
		}
	}
	return "process " + rand.Text()
})

// releaseOf returns our module if it has a checksum, and otherwise nil. A checkout, a replacement by
// a folder and a vendored copy have none.
func releaseOf(info *debug.BuildInfo) *debug.Module {
	for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if module.Path != modulePath {
			continue
		}
		if module.Replace != nil {
			module = module.Replace
		}
		if module.Sum != "" {
			return module
		}
	}
	return nil
}

// commitOf returns the commit of our own repository, if that determines all of the build's source.
func commitOf(info *debug.BuildInfo) string {
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	replaced := slices.ContainsFunc(info.Deps, func(m *debug.Module) bool { return m.Sum == "" })
	mayBeEdited := replaced || settings["vcs.modified"] != "false"
	if info.Main.Path != modulePath || mayBeEdited {
		return ""
	}
	return settings["vcs.revision"]
}

// A build ID is four hashes, with slashes between them.
const (
	buildHashLength = 20
	buildIDLength   = 4*buildHashLength + 3
)

// isLibrary reports whether this code may lie outside the executable.
func isLibrary(info *debug.BuildInfo) bool {
	for _, setting := range info.Settings {
		if setting.Key == "-buildmode" {
			return setting.Value == "c-shared" || setting.Value == "plugin" || setting.Value == "shared"
		}
	}
	return false
}

func identifyExecutable() (string, error) {
	file, err := openExecutable()
	if err != nil {
		return "", err
	}
	defer file.Close()
	return identify(file)
}

// identify returns an executable's Go build ID, which is a hash of all its
// inputs. If the build left that out or set it by hand, it hashes the file.
func identify(executable io.Reader) (string, error) {
	head := make([]byte, 32<<10) // as much as the go command searches
	n, err := io.ReadFull(executable, head)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return "", err
	}
	// An ELF file has the ID in a note, any other at the start of its code.
	for _, marker := range []string{"Go\x00\x00", "\xff Go build ID: \""} {
		if _, rest, _ := bytes.Cut(head[:n], []byte(marker)); startsWithBuildID(rest) {
			return string(rest[:buildIDLength]), nil
		}
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, io.MultiReader(bytes.NewReader(head[:n]), executable)); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func startsWithBuildID(b []byte) bool {
	if len(b) < buildIDLength {
		return false
	}
	for slash := buildHashLength; slash < buildIDLength; slash += buildHashLength + 1 {
		if b[slash] != '/' {
			return false
		}
	}
	return true
}

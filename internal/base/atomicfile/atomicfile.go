// Package atomicfile writes a file so that readers see its old content or all
// of the new, whatever happens to the writer.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const temporaryPrefix = ".tamarack-"

// IsTemporary reports whether a file name is that of a write which is under
// way, or whose process was killed.
func IsTemporary(name string) bool { return strings.HasPrefix(name, temporaryPrefix) }

// Replace puts a new file at path, with the content that write gives it. It writes a temporary
// file in the same folder and renames that. It does not wait for the disk.
func Replace(path string, write func(*os.File) error) error {
	temporary := sibling(path, temporaryPrefix+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return blame(err, temporary, path)
	}
	err = writeAndClose(file, write)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error is the one to report
	}
	return blame(err, temporary, path)
}

// Write is Replace for a path that a person has named. It follows a symbolic link, keeps a file's
// permissions, and waits for the disk. A device or a pipe cannot be replaced, and is written to.
func Write(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		// The path may be a link to a file that does not exist yet. The recursion ends, because
		// Stat reports a cycle of links as a different error.
		if target, err := os.Readlink(path); err == nil {
			return Write(sibling(path, target), write)
		}
		return replaceDurably(path, nil, write)
	}
	if err != nil {
		return err
	}
	if !old.Mode().IsRegular() {
		return writeInPlace(path, write)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replaceDurably(target, old, write)
}

// replaceDurably is Replace, but waits for the disk and keeps the permissions of old, unless that
// is nil.
func replaceDurably(path string, old fs.FileInfo, write func(io.Writer) error) error {
	return Replace(path, func(file *os.File) error {
		if old != nil {
			if err := file.Chmod(old.Mode().Perm()); err != nil {
				return err
			}
		}
		if err := write(file); err != nil {
			return err
		}
		return file.Sync()
	})
}

func writeInPlace(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return writeAndClose(file, func(file *os.File) error { return write(file) })
}

// sibling resolves name relative to the folder that holds path. It does not use filepath.Join,
// whose cleaning would misread a ".." that follows a link to a folder.
func sibling(path, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	folder, _ := filepath.Split(path)
	return folder + name
}

func writeAndClose(file *os.File, write func(*os.File) error) error {
	err := write(file)
	return cmp.Or(err, file.Close())
}

// blame rewrites an error about the temporary file to name path, which the caller knows.
func blame(err error, temporary, path string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == temporary {
		failure.Path = path
	}
	return err
}

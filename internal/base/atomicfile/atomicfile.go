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

// Replace puts a new file at path, with the content that write gives it. It
// does not wait for the disk.
func Replace(path string, write func(*os.File) error) error {
	temporary := sibling(path, temporaryPrefix+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return blame(err, temporary, path)
	}
	if err = writeAndClose(file, write); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error is the one to report
	}
	return blame(err, temporary, path)
}

// Write is Replace for a path that a person has named. It follows a symbolic
// link, keeps a file's permissions, and waits for the disk. A device or a pipe
// cannot be replaced, and is written to.
func Write(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// A link may lead to a file that is yet to be made. A cycle is another error.
		if target, err := os.Readlink(path); err == nil {
			return Write(sibling(path, target), write)
		}
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return writeAndClose(file, func(file *os.File) error { return write(file) })
	default:
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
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

// sibling returns what name means in the folder of path. It cleans neither, which
// would misread a ".." after a link to a folder.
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

// blame makes an error about the temporary file name the path that the caller knows.
func blame(err error, temporary, path string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == temporary {
		failure.Path = path
	}
	return err
}

//go:build !linux

package precompiled

import (
	"errors"
	"io/fs"
	"os"
)

var executablePath, executableAtStart = statExecutable()

func statExecutable() (string, fs.FileInfo) {
	path, _ := os.Executable()
	info, _ := os.Stat(path)
	return path, info
}

// openExecutable opens the running program, unless an upgrade has since put
// another at its path.
func openExecutable() (*os.File, error) {
	file, err := os.Open(executablePath)
	if err != nil {
		return nil, err
	}
	now, err := file.Stat()
	unchanged := err == nil && os.SameFile(now, executableAtStart) && now.ModTime().Equal(executableAtStart.ModTime())
	if !unchanged {
		file.Close()
		return nil, errors.New("the executable has been replaced")
	}
	return file, nil
}

package files

import (
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/tetratelabs/wazero/experimental/sys"
)

// flagPairs relates the flags of a sys.FS to those of os.OpenFile.
var flagPairs = [...]struct {
	oflag sys.Oflag
	os    int
}{
	{sys.O_RDWR, os.O_RDWR},
	{sys.O_WRONLY, os.O_WRONLY},
	{sys.O_APPEND, os.O_APPEND},
	{sys.O_CREAT, os.O_CREATE},
	{sys.O_EXCL, os.O_EXCL},
	{sys.O_TRUNC, os.O_TRUNC},
	{sys.O_NONBLOCK, syscall.O_NONBLOCK},
	{sys.O_SYNC | sys.O_DSYNC | sys.O_RSYNC, os.O_SYNC},
}

func osFlagOf(oflag sys.Oflag) (flag int) {
	for _, pair := range flagPairs {
		if oflag&pair.oflag != 0 {
			flag |= pair.os
		}
	}
	return flag
}

func oflagOf(flag int) (oflag sys.Oflag) {
	for _, pair := range flagPairs {
		if flag&pair.os != 0 {
			oflag |= pair.oflag
		}
	}
	return oflag
}

// A hostFile is a file of a dirFS.
type hostFile struct {
	file
	path string
	flag sys.Oflag
}

func openHostFile(path string, flag sys.Oflag, perm fs.FileMode) (sys.File, sys.Errno) {
	opened, err := openOnHost(path, flag, perm)
	if err != nil {
		return nil, sys.UnwrapOSError(err)
	}
	f := &hostFile{path: path, flag: flag &^ (sys.O_CREAT | sys.O_EXCL | sys.O_TRUNC)}
	f.inner = opened
	f.reopen = func() (fs.File, error) { return f.openAgain(f.flag) }
	return f, 0
}

func (f *hostFile) host() *os.File { return f.inner.(*os.File) }

// checkPath returns an error unless the path still leads to the file.
func (f *hostFile) checkPath() error {
	own, err := f.inner.Stat()
	if err != nil {
		return err
	}
	found, err := os.Stat(f.path)
	if err == nil && !os.SameFile(own, found) {
		return sys.ENOENT
	}
	return err
}

func (f *hostFile) openAgain(flag sys.Oflag) (*os.File, error) {
	if err := f.checkPath(); err != nil {
		return nil, err
	}
	return openOnHost(f.path, flag, 0)
}

func (f *hostFile) IsAppend() bool { return f.flag&sys.O_APPEND != 0 }

// SetAppend opens the file again: an os.File keeps the mode that it was opened in.
func (f *hostFile) SetAppend(enable bool) sys.Errno {
	if enable == f.IsAppend() {
		return 0
	}
	position, err := f.host().Seek(0, io.SeekCurrent)
	if err != nil {
		return f.explain(err)
	}
	fresh, err := f.openAgain(f.flag ^ sys.O_APPEND)
	if err != nil {
		return f.explain(err)
	}
	f.replace(fresh)
	f.flag ^= sys.O_APPEND
	_, err = fresh.Seek(position, io.SeekStart)
	return f.explain(err)
}

func (f *hostFile) IsNonblock() bool { return f.flag&sys.O_NONBLOCK != 0 }

func (f *hostFile) SetNonblock(enable bool) sys.Errno {
	f.flag &^= sys.O_NONBLOCK
	if enable {
		f.flag |= sys.O_NONBLOCK
	}
	return 0
}

func (f *hostFile) Poll(flag sys.Pflag, timeoutMillis int32) (bool, sys.Errno) {
	if flag != sys.POLLIN {
		return false, sys.ENOTSUP
	}
	ready, err := awaitInput(f.host(), timeoutMillis)
	return ready, f.explain(err)
}

// Read polls first if it must not wait, since an os.File waits in either mode.
func (f *hostFile) Read(buf []byte) (int, sys.Errno) {
	if f.IsNonblock() {
		if ready, errno := f.Poll(sys.POLLIN, 0); errno == 0 && !ready {
			return 0, sys.EAGAIN
		}
	}
	return f.file.Read(buf)
}

func (f *hostFile) Truncate(size int64) sys.Errno { return f.explain(f.host().Truncate(size)) }
func (f *hostFile) Datasync() sys.Errno           { return f.Sync() }

func (f *hostFile) Sync() sys.Errno {
	if isDir, _ := f.IsDir(); isDir && !canSyncDirs {
		return 0
	}
	return sys.UnwrapOSError(f.host().Sync())
}

func (f *hostFile) Utimens(accessed, modified int64) sys.Errno {
	if f.closed {
		return sys.EBADF
	}
	if err := f.checkPath(); err != nil {
		return sys.UnwrapOSError(err)
	}
	return sys.UnwrapOSError(os.Chtimes(f.path, timeOf(accessed), timeOf(modified)))
}

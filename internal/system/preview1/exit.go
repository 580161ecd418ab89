package preview1

import (
	"strconv"

	"github.com/tamarack/tamarack/internal/system/abi"
)

// An Exit is the error of a guest that has called proc_exit, with its status.
type Exit uint32

func (e Exit) Error() string { return "exit status " + strconv.FormatUint(uint64(e), 10) }

func (c call) procExit(status uint32) error { return Exit(status) }
func (c call) procRaise(uint32) error       { return abi.ENOSYS }

func (c call) schedYield() error {
	c.yield()
	return nil
}

package sys

import (
	"os"
	"regexp"
	"runtime"
	"syscall"
	"unsafe"
)

// toleratesUnsignedCode is false under the hardened runtime, unless the program is
// entitled. There it is the first instruction that fails, and ends the process.
func toleratesUnsignedCode() bool {
	const getStatus, getEntitlements, hardened = 0, 7, 0x10000
	var status uint32
	if runtime.GOOS == "ios" || !codeSigning(getStatus, unsafe.Pointer(&status), unsafe.Sizeof(status)) {
		return false
	}
	if status&hardened == 0 {
		return true
	}
	list := make([]byte, 64<<10)
	entitled := regexp.MustCompile(`<key>com\.apple\.security\.cs\.allow-unsigned-executable-memory</key>\s*<true\s*/>`)
	return codeSigning(getEntitlements, unsafe.Pointer(&list[0]), uintptr(len(list))) && entitled.Match(list)
}

func codeSigning(operation uintptr, out unsafe.Pointer, size uintptr) bool {
	_, _, errno := syscall.Syscall6(syscall.SYS_CSOPS, uintptr(os.Getpid()), operation, uintptr(out), size, 0, 0)
	return errno == 0
}

package vmem

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

// toleratesUnsignedCode asks the kernel how it treats this process.
func toleratesUnsignedCode() bool {
	const getStatus, getEntitlements = 0, 7
	if runtime.GOOS == "ios" {
		return false
	}
	var status signingStatus
	known := codeSigning(getStatus, unsafe.Pointer(&status), unsafe.Sizeof(status))
	if !known {
		return false
	}
	// A list that cannot be read stays blank, and grants nothing.
	entitlements := make([]byte, 64<<10)
	codeSigning(getEntitlements, unsafe.Pointer(&entitlements[0]), uintptr(len(entitlements)))
	return status.allowsUnsignedCode(entitlements)
}

func codeSigning(operation uintptr, out unsafe.Pointer, size uintptr) bool {
	_, _, errno := syscall.Syscall6(syscall.SYS_CSOPS, uintptr(os.Getpid()), operation, uintptr(out), size, 0, 0)
	return errno == 0
}

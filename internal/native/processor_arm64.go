package native

// Go itself needs all that compiled code does.
func suitableProcessor() bool { return true }

// flushCode makes instruction fetches see code that has just been written.
//
//go:noescape
func flushCode(code []byte)

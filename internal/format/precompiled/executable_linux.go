package precompiled

import "os"

// openExecutable opens the running program, even if an upgrade has since put
// another at its path.
func openExecutable() (*os.File, error) { return os.Open("/proc/self/exe") }

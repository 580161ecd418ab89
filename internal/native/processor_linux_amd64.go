package native

// An x86 processor sees new code by itself.
func flushPipelines() error { return nil }

module github.com/tamarack/tamarack/bench

go 1.26.0

require (
	github.com/bytecodealliance/wasmtime-go/v48 v48.0.0
	github.com/samyfodil/wazy v0.8.0
	github.com/tamarack/tamarack v0.0.0
	github.com/tetratelabs/wazero v1.12.0
)

require (
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724 // indirect
	golang.org/x/arch v0.34.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/term v0.49.0 // indirect
)

replace github.com/tamarack/tamarack => ..

module github.com/tetratelabs/wazero

go 1.26.0

require (
	github.com/tamarack/tamarack v0.0.0-20270104174357-09b6be8868f6
	golang.org/x/sys v0.51.0
)

require (
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724 // indirect
	golang.org/x/arch v0.34.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/term v0.49.0 // indirect
)

replace github.com/tamarack/tamarack => ../

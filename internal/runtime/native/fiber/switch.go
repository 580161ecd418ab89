//go:build amd64 || arm64

package fiber

import "github.com/tamarack/tamarack/internal/contract/layout"

// enter calls the function of record with the arguments in c, on the guest stack
// from sp down. It returns when that does, or when c.state leaves running, which
// it may do at once.
// vectors says whether the signature needs more of the vector registers than a single
// float each way, or has several results.
//
//go:noescape
func enter(c *control, record *layout.FuncRecord, sp uintptr, vectors bool)

// callGo is the frame under which a guest's requests are served.
func callGo()

// findStubs fills s with the addresses of the routines in Go's text.
//
//go:noescape
func findStubs(s *stubTable)

func onFault()
func onPreempt()

// Only the assembly uses these.
var _, _, _, _ = callGo, serve, onFault, onPreempt

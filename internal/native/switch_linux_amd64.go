package native

import "github.com/tamarack/tamarack/internal/layout"

// enter calls the function of record with the arguments in c, on the guest stack
// from sp down. It returns when that does, or when c.state leaves running.
func enter(c *control, m *Machine, record *layout.FuncRecord, sp uintptr)

// callGo is the frame under which a guest's requests are served.
func callGo()

// hostEntry returns the address that guests call to make a request.
func hostEntry() uintptr

// serve is called from callGo.
func serve(m *Machine) { m.serve() }

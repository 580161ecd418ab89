package definition

import (
	"math"
	"runtime"
	"sync"
	"weak"

	"github.com/tamarack/tamarack"
)

// guests leads from the module of a frame to its definitions. It keeps neither alive.
var guests sync.Map // from weak.Pointer[tamarack.Module] to weak.Pointer[Module]

func register(m *Module) {
	key, value := weak.Make(m.guest), weak.Make(m)
	guests.Store(key, value)
	runtime.AddCleanup(m, func(struct{}) { guests.CompareAndDelete(key, value) }, struct{}{})
}

// OfFrame returns the definitions of a frame's module: the latest from OfGuest, unless those are gone.
func OfFrame(frame tamarack.Frame) *Module {
	if value, ok := guests.Load(weak.Make(frame.Module)); ok {
		if known := value.(weak.Pointer[Module]).Value(); known != nil {
			return known
		}
	}
	return OfGuest(frame.Module, math.MaxUint16+1)
}

package tamarack

import (
	"context"
	"errors"
	"math"
)

// MaxFuel is the most fuel that a store holds. More counts as this much.
const MaxFuel = math.MaxInt64

// ErrUnmetered is the error of reading or setting fuel where [Config.Fuel] is zero.
var ErrUnmetered = errors.New("the engine does not meter fuel: its Config.Fuel is zero")

// Fuel returns the fuel that is left. A host function passes its [Caller.Context],
// and sees all instructions charged up to and including its own call.
func (s *Store) Fuel(ctx context.Context) (uint64, error) {
	if s.engine.config.Fuel == 0 {
		return 0, ErrUnmetered
	}
	return enter(ctx, s.inner, func() (uint64, error) { return uint64(max(*s.inner.Fuel, 0)), nil })
}

// SetFuel replaces the fuel that is left. A host function passes its
// [Caller.Context], and the guest goes on with the new amount.
func (s *Store) SetFuel(ctx context.Context, fuel uint64) error {
	if s.engine.config.Fuel == 0 {
		return ErrUnmetered
	}
	return do(ctx, s.inner, func() error {
		*s.inner.Fuel = fuelCount(fuel)
		return nil
	})
}

// UseFuel charges the guest for the host's work. If less is left, it takes all and
// returns [TrapOutOfFuel], for the host function to return in turn. Where fuel is
// not metered it does nothing. While a call that the host function has made is under way it
// fails with [ErrBusy], and once that function has returned with [ErrReturned].
func (c *Caller) UseFuel(amount uint64) error {
	s := c.Store()
	if s.engine.config.Fuel == 0 {
		return nil
	}
	return c.inner().Use(func() error {
		fuel := s.inner.Fuel
		if amount > uint64(max(*fuel, 0)) {
			*fuel = 0
			return TrapOutOfFuel
		}
		*fuel -= int64(amount)
		return nil
	})
}

func fuelCount(fuel uint64) int64 { return int64(min(fuel, MaxFuel)) }

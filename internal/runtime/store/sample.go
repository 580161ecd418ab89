package store

import "time"

// A Sample is processor time that a guest has used, and where.
type Sample struct {
	Frames []Frame
	// Go may have used it on the guest's behalf: in the host function Host, or else
	// on what Activity names.
	Host     *Func
	Activity string
	CPU      time.Duration
}

// A Sampler receives samples, on the goroutines that run guests.
type Sampler func(Sample)

// Sampler returns what receives this store's samples now, or nil.
func (s *Store) Sampler() *Sampler {
	if s.sampler == nil {
		return nil
	}
	return s.sampler.Load()
}

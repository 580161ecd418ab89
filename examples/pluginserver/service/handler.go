// Package service is the part of the plug-in server that knows no engine.
package service

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// What one request may take.
const (
	MaxMessage = 64 << 10
	MaxMemory  = 16 << 20
	MaxStack   = 64 << 10
	MaxTime    = 10 * time.Second
)

// A Plugin answers a request in a new instance, and gives up when ctx is done.
type Plugin func(ctx context.Context, request []byte) (response []byte, err error)

// ErrBusy is the error of a Plugin that has no room for another instance.
var ErrBusy = errors.New("the server is busy")

// ServeHTTP passes the request's body to the plug-in. The header Timeout, such as
// 50ms, shortens its time.
func (p Plugin) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	timeout := MaxTime
	if header := r.Header.Get("Timeout"); header != "" {
		asked, err := time.ParseDuration(header)
		if err != nil {
			http.Error(w, "Timeout must be a duration such as 50ms", http.StatusBadRequest)
			return
		}
		timeout = min(timeout, asked)
	}
	request, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxMessage))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()
	response, err := p(ctx, request)
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(response) // a client that has left needs no answer
	case errors.Is(err, ErrBusy):
		http.Error(w, ErrBusy.Error(), http.StatusServiceUnavailable)
	case errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil:
		http.Error(w, "the plug-in ran out of time", http.StatusGatewayTimeout)
	default:
		http.Error(w, "the plug-in failed: "+err.Error(), http.StatusUnprocessableEntity)
	}
}

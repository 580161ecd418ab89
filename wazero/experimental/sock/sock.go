// Package sock gives a guest TCP sockets on which it may accept connections.
package sock

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero/internal/system"
)

// A Config lists the addresses to listen on. It never changes: its method returns a copy.
// Only [NewConfig] makes one.
type Config interface {
	// WithTCPListener adds an address. The listeners become the guest's descriptors after
	// those of its mounts, and are closed with it.
	WithTCPListener(host string, port int) Config
}

type config struct{ addresses []string }

// NewConfig returns a Config with no addresses.
func NewConfig() Config { return new(config) }

func (c *config) WithTCPListener(host string, port int) Config {
	address := net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(port))
	return &config{append(slices.Clip(c.addresses), address)}
}

// WithConfig returns a context that makes each guest that is instantiated with it listen on
// the addresses. If there are none, it returns ctx.
func WithConfig(ctx context.Context, c Config) context.Context {
	own, ok := c.(*config)
	if !ok || len(own.addresses) == 0 {
		return ctx
	}
	return system.WithListeners(ctx, own.addresses)
}

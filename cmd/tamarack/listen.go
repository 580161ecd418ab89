package main

import (
	"errors"
	"fmt"
	"net"
)

func (r *runner) addAddress(address string) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return errors.New("expected HOST:PORT, such as 127.0.0.1:8080")
	}
	r.addresses = append(r.addresses, address)
	return nil
}

// listen opens the sockets of --tcplisten, which last as long as the process.
func (r *runner) listen() error {
	for _, address := range r.addresses {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return fmt.Errorf("--tcplisten: %w", err)
		}
		r.grants.Listeners = append(r.grants.Listeners, listener)
	}
	return nil
}

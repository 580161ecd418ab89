package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/tamarack/tamarack/wasi"
)

func (r *runner) grantDir(value string) error {
	names, readOnly := strings.CutSuffix(value, ":ro")
	host, guest, renamed := strings.Cut(names, "::")
	lacksGuest := renamed && guest == "" || strings.HasSuffix(value, "::ro")
	if host == "" || lacksGuest {
		return errors.New("expected HOST or HOST::GUEST, and then :ro if it is read-only")
	}
	// A single colon may be part of a folder's name. If no such folder exists, it is a mistake.
	before, after, found := strings.Cut(names, ":")
	singleColon := found && !renamed
	if singleColon && !exists(names) && exists(before) {
		return fmt.Errorf("two colons go before the guest's name: %s::%s", before, after)
	}
	r.grants.Mounts = append(r.grants.Mounts, wasi.Mount{Dir: host, Path: guest, ReadOnly: readOnly})
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (r *runner) grantVariable(setting string) error {
	name, value, set := strings.Cut(setting, "=")
	if name == "" {
		return errors.New("expected NAME or NAME=VALUE")
	}
	if !set {
		value, set = os.LookupEnv(name)
	}
	if set {
		// Guests differ on which of two entries counts, so only the last stays.
		r.grants.Env = slices.DeleteFunc(r.grants.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		r.grants.Env = append(r.grants.Env, name+"="+value)
	}
	return nil
}

func (r *runner) grantAddress(address string) error {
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

//go:build wasip1

// Server echoes every connection on descriptor 3, until one says "quit".
package main

import (
	"bufio"
	"io"
	"log"
	"net"
	"os"
	"syscall"
)

func main() {
	const fd = 3
	if err := syscall.SetNonblock(fd, true); err != nil {
		log.Fatal(err)
	}
	listener, err := net.FileListener(os.NewFile(fd, "listener"))
	if err != nil {
		log.Fatal(err)
	}
	for {
		conn, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go serve(conn)
	}
}

func serve(conn net.Conn) {
	input := bufio.NewReader(conn)
	if start, _ := input.Peek(4); string(start) == "quit" {
		os.Exit(0)
	}
	_, _ = io.Copy(struct{ io.Writer }{conn}, input)
	if err := conn.Close(); err != nil {
		log.Fatal(err)
	}
}

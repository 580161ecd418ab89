//go:build wasip1

// Whims prints what usually differs from one run to the next.
package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"time"
)

func main() {
	start := time.Now()
	time.Sleep(time.Hour)
	fmt.Println("slept", time.Since(start).Round(time.Minute))
	fmt.Println(time.Now().UTC(), rand.Text())
	for key := range map[int]bool{1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true, 8: true, 9: true} {
		fmt.Print(key)
	}
	buf := make([]byte, 8)
	for {
		n, err := os.Stdin.Read(buf)
		if err != nil {
			return
		}
		fmt.Printf(" %q", buf[:n])
	}
}

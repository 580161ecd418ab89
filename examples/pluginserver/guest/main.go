//go:build wasip1

// Guest is a plug-in that prices an order, or misbehaves if the order tells it to.
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o plugin.wasm ./guest
package main

import (
	"bytes"
	"encoding/json"
	"runtime"
	"strings"
)

func main() {}

// message holds the request, and then the response.
var message [64 << 10]byte

//go:wasmexport buffer
func buffer() *[len(message)]byte { return &message }

//go:wasmexport handle
func handle(length uint32) uint32 {
	response := respond(message[:length])
	return uint32(copy(message[:], response))
}

// warm is for a host that takes a snapshot. It fills the caches of encoding/json.
//
//go:wasmexport warm
func warm() { respond([]byte(`{"customer":"","items":[{"price":1,"quantity":1}]}`)) }

type order struct {
	Customer string `json:"customer"`
	Items    []struct {
		Price    int64 `json:"price"`
		Quantity int64 `json:"quantity"`
	} `json:"items"`
	Misbehave string `json:"misbehave"`
}

type quote struct {
	Customer string `json:"customer"`
	Total    int64  `json:"total"`
	Served   int    `json:"served"` // by this instance, so always 1
	Error    string `json:"error,omitempty"`
}

var served int

func respond(request []byte) []byte {
	var o order
	var q quote
	if err := json.Unmarshal(request, &o); err != nil {
		q.Error = err.Error()
	}
	misbehave(o.Misbehave)
	if o.Customer != "" {
		served++
	}
	q.Customer = strings.ToUpper(o.Customer)
	q.Served = served
	for _, item := range o.Items {
		q.Total += item.Price * item.Quantity
	}
	response, _ := json.Marshal(q) // it has only numbers and strings
	return response
}

var hoard [][]byte

func misbehave(how string) {
	switch how {
	case "spin":
		for {
			served++
		}
	case "trap":
		runtime.Breakpoint()
	case "overflow":
		served = descend(0)
	case "grow":
		for {
			hoard = append(hoard, bytes.Repeat([]byte("canary"), 100_000))
		}
	}
}

func descend(depth int) int {
	if depth < 0 {
		return 0
	}
	return descend(depth+1) + 1
}

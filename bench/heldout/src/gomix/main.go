// Gomix fills a template, then searches, sorts, indexes and compresses the
// text, and ends with big integers.
package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"index/suffixarray"
	"io"
	"log"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
)

const requests = 13000

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func accessLog() []byte {
	type request struct {
		User, Path   string
		Status, Size int
	}
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return strconv.FormatInt(7919*random.Int64N(1+random.Int64N(2000)), 36) }
	all := make([]request, requests)
	for i := range all {
		all[i] = request{word(), word() + "/" + word(), 200 + 101*random.IntN(4), random.IntN(1 << 16)}
	}
	const line = `{{range .}}{{.User}} "GET /{{.Path}}" {{.Status}} {{if lt .Status 400}}{{.Size}}{{else}}-{{end}}{{"\n"}}{{end}}`
	var text bytes.Buffer
	check(must(template.New("log").Parse(line)).Execute(&text, all))
	return text.Bytes()
}

func main() {
	text := accessLog()

	sizes := map[string]int{}
	for _, match := range regexp.MustCompile(`(?m)^(\w+) "GET /\w+/\w+" [23]\d\d (\d+)$`).FindAllSubmatch(text, -1) {
		sizes[string(match[1])] += must(strconv.Atoi(string(match[2])))
	}
	fmt.Println("users", len(sizes), sizes["0"])

	words := strings.Fields(string(text))
	slices.Sort(words)
	index, found := suffixarray.New(text), 0
	for _, word := range slices.Compact(words) {
		found += len(index.Lookup([]byte(word), 20))
	}
	fmt.Println("found", found)

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	must(packer.Write(text))
	check(packer.Close())
	fmt.Printf("restored %x\n", sha256.Sum256(must(io.ReadAll(must(gzip.NewReader(&packed))))))

	root := new(big.Int).Sqrt(new(big.Int).MulRange(1, requests))
	fmt.Printf("root %x\n", sha256.Sum256([]byte(root.String())))
}

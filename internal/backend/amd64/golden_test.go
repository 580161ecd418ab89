package amd64_test

import (
	"strings"
	"testing"

	"github.com/tamarack/tamarack/internal/compile"
	"github.com/tamarack/tamarack/internal/golden"
	"github.com/tamarack/tamarack/internal/wasm/binary"
	"github.com/tamarack/tamarack/internal/wasm/text"
	"github.com/tamarack/tamarack/internal/wasm/validate"
)

func TestGolden(t *testing.T) { golden.Run(t, "testdata/*.wat", assembly) }

func assembly(t *testing.T, source string) string {
	parsed, err := text.Parse([]byte(source))
	must(t, err)
	decoded, err := binary.Decode(binary.Encode(parsed))
	must(t, err)
	module, err := validate.Validate(t.Context(), decoded)
	must(t, err)
	var out strings.Builder
	must(t, compile.Dump(t.Context(), &out, module, compile.StageAsm, compile.Options{}))
	return out.String()
}

package lex

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// read returns what consume makes of src, or the error.
func read[T any](src string, consume func(*Lexer) T) (result T, err error) {
	err = Catch(func() {
		l := New([]byte(src), &Vocabulary{Annotations: []string{"kept"}, IsKeyword: func(string) bool { return false }})
		result = consume(&l)
	})
	return result, err
}

func TestTokens(t *testing.T) {
	kinds := [...]string{Word: "word:", ID: "id:", String: "string:", Annotation: "annotation:", Reserved: "reserved:"}
	for src, want := range map[string]string{
		`(a $b "c;;" $"d e")`:               `( word:a id:$b string:"c;;" id:$"d e" )`,
		"a;;b\rc(; (;);) ;)d":               "word:a word:c word:d",
		`"a""b" $a"b" 0$a, {`:               `reserved:"a""b" reserved:$a"b" reserved:0$a, reserved:{`,
		`(@x (")" (@kept)) ) (@"kept" (a))`: `annotation:(@"kept" (a))`,
		"a (; b":                            "1:3: unclosed comment, expected ;)",
		"\n \"a\nb\"":                       `2:2: unclosed string, expected " on the same line`,
		`"a\`:                               `1:1: unclosed string, expected " on the same line`,
		"(@a ()":                            "1:1: unclosed annotation, expected )",
		";; \xff":                           "1:4: malformed UTF-8 encoding",
		"aé":                                "1:2: illegal character U+00E9",
	} {
		got, err := read(src, func(l *Lexer) string {
			var tokens []string
			for ; l.Kind != EOF; l.Next() {
				tokens = append(tokens, kinds[l.Kind]+string(l.Text()))
			}
			return strings.Join(tokens, " ")
		})
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q:\n got %s\nwant %s", src, got, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	const tooBig, notANumber = "out of range", "expected"
	readers := map[string]func(*Lexer) uint64{
		"u32": func(l *Lexer) uint64 { return l.Uint(32, "an index") },
		"i8":  func(l *Lexer) uint64 { return l.Int(8) },
		"i64": func(l *Lexer) uint64 { return l.Int(64) },
		"f32": func(l *Lexer) uint64 { return l.Float(32) },
		"f64": func(l *Lexer) uint64 { return l.Float(64) },
	}
	for literal, want := range map[string]string{
		"u32 0xFFFF_ffff": "0xffffffff", "u32 010": "0xa", "u32 4294967296": tooBig, "u32 +1": notANumber,
		"i8 255": "0xff", "i8 -128": "0x80", "i8 +127": "0x7f", "i8 256": tooBig, "i8 -129": tooBig, "i8 +128": tooBig,
		"i8 1_": notANumber, "i8 1__0": notANumber, "i8 0x_1": notANumber, "i8 0X1": notANumber, "i8 -": notANumber,
		"i64 -9223372036854775808": "0x8000000000000000", "i64 18446744073709551616": tooBig,
		"f32 -0": "0x80000000", "f32 1_0.": "0x41200000", "f32 0x1_0.8": "0x41840000", "f32 1e1_0": "0x501502f9",
		"f32 1.00000017881393432617187499": "0x3f800001", // rounding through f64 gives 0x3f800002
		"f32 0x1.ffffffp127":               tooBig, "f32 0x1.fffffefp127": "0x7f7fffff", "f32 1e-99": "0x0",
		"f32 -nan": "0xffc00000", "f32 nan:0x1": "0x7f800001", "f32 nan:0x0": tooBig, "f32 nan:0x800000": tooBig,
		"f64 +inf": "0x7ff0000000000000", "f64 1e309": tooBig,
		"f64 .5": notANumber, "f64 1e": notANumber, "f64 1p1": notANumber, "f64 infinity": notANumber, "f64 nan:1": notANumber,
	} {
		kind, src, _ := strings.Cut(literal, " ")
		value, err := read(src, readers[kind])
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && fmt.Sprintf("%#x", value) != want {
			t.Errorf("%s: got %#x, %v; want %s", literal, value, err, want)
		}
	}
}

func TestEscapes(t *testing.T) {
	got, err := read(`"\t\n\r\"\'\\" "\Ff\u{1_F600}é"`, (*Lexer).Strings)
	if want := "\t\n\r\"'\\\xff\U0001F600é"; string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, escape := range []string{`\q`, `\f`, `\u`, `\u{}`, `\u{41`, `\u{d800}`, `\u{110000}`, `\u{100000041}`} {
		if _, err := read(`"`+escape+`"`, (*Lexer).Strings); err == nil || !strings.HasPrefix(err.Error(), "1:2: illegal escape") {
			t.Errorf("%s: got %v", escape, err)
		}
	}
}

func TestWrittenLiteralsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.SampledFrom([]int{32, 64}).Draw(t, "width")
		sign, exponent, _ := floatMasks(width)
		value := rapid.Uint64().Draw(t, "bits")&(1<<width-1) | rapid.SampledFrom([]uint64{0, sign, exponent, sign | exponent}).Draw(t, "set")
		if got, err := read(string(AppendFloat(nil, value, width)), func(l *Lexer) uint64 { return l.Float(width) }); got != value || err != nil {
			t.Errorf("float %#x read back as %#x, %v", value, got, err)
		}
		data := rapid.SliceOf(rapid.Byte()).Draw(t, "data")
		if got, err := read(string(AppendBytes(nil, data)), (*Lexer).Strings); !bytes.Equal(got, data) || err != nil {
			t.Errorf("bytes %q read back as %q, %v", data, got, err)
		}
		name := rapid.StringN(1, -1, -1).Draw(t, "name")
		if got, err := read(string(AppendID(nil, name)), (*Lexer).ID); string(got) != name {
			t.Errorf("identifier %q read back as %q, %v", name, got, err)
		}
	})
}

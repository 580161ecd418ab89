package tamarack_test

import (
	"crypto/sha512"
	"fmt"
	"math/big"
	"runtime"
	"strings"
	"testing"

	"github.com/tamarack/tamarack"
)

// Which registers Go's own routines destroy changes between its versions, so a guest keeps
// more values than there are registers across each kind of call to Go.
func TestGoMayUseEveryRegister(t *testing.T) {
	const n = 40
	each := func(format string) (all string) {
		for i := range n {
			all += strings.ReplaceAll(format, "#", fmt.Sprint(i))
		}
		return all
	}
	busy := tamarack.HostProc0(func(*tamarack.Caller) error {
		sum := sha512.Sum512(make([]byte, 4096))
		x := new(big.Int).SetBytes(sum[:])
		x.Exp(x, big.NewInt(99), nil)
		runtime.GC()
		return nil
	})
	eachBackend(t, tamarack.Config{}, func(r rig) {
		for _, action := range []string{
			`(call $busy)`,
			`(drop (memory.grow (i32.const 1)))`,
			`(memory.init $bytes (i32.const 100) (i32.const 0) (i32.const 300))`,
			`(drop (table.grow (ref.func $busy) (i32.const 5000)))`,
			`(global.set $kept (array.new_default $longs (i32.const 100000)))`,
			`(block (try_table (catch_all 0) (call $throw)))`,
		} {
			in := r.instantiate(`(import "env" "busy" (func $busy)) (memory 1) (table 1 funcref) (elem declare func $busy)
				(data $bytes "`+strings.Repeat("x", 300)+`") (type $longs (array i64)) (global $kept (mut anyref) (ref.null any))
				(tag $tag) (func $throw `+strings.Repeat("nop ", 500)+`(throw $tag))
				(func (export "f") (param $p i64) (result i64)`+each(`(local $i# i64) (local $v# v128)`)+
				each(`(local.set $i# (i64.add (local.get $p) (i64.const #))) (local.set $v# (i64x2.splat (local.get $i#)))`)+action+
				`(i64.const 0)`+each(`(i64.add (local.get $i#)) (i64.add (i64x2.extract_lane 0 (local.get $v#))) (i64.add (i64x2.extract_lane 1 (local.get $v#)))`)+`)`,
				externs{"busy": busy})
			r.equal([]any{action, r.call(in, "f", int64(1)<<40)}, []any{action, int64(3 * (n<<40 + n*(n-1)/2))})
		}
	})
}

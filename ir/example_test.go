package ir_test

import (
	"fmt"

	"github.com/tamarack/tamarack/ir"
)

// The builder turns variables into SSA form.
func ExampleBuilder() {
	var m ir.Module
	sum := m.NewFunc(ir.Export, "sum", ir.Signature{Params: []ir.Type{ir.I32}, Results: []ir.Type{ir.I32}})

	b := sum.Build()
	n, total := b.NewVar("n", ir.I32), b.NewVar("total", ir.I32)
	loop, done := b.NewBlock("loop"), b.NewBlock("done")
	b.Set(n, b.Param(0))
	b.Jump(loop)

	b.Enter(loop)
	b.Set(total, b.Binary(ir.Add, b.Get(total), b.Get(n)))
	b.Set(n, b.Binary(ir.Sub, b.Get(n), b.Int(ir.I32, 1)))
	b.Branch(b.Get(n), loop, done)

	b.Enter(done)
	b.Return(b.Get(total))

	fmt.Print(m.String())
	// Output:
	// tir 1
	//
	// export func sum(%n: i32) -> i32 {
	// entry:
	//   jump loop
	// loop:
	//   %1: i32 = phi entry: %n, loop: %n.4
	//   %2: i32 = phi entry: 0, loop: %total
	//   %total = i32.add %2, %1
	//   %n.4 = i32.sub %1, 1
	//   branch %n.4, loop, done
	// done:
	//   return %total
	// }
}

func ExampleBuilder_Catch() {
	var m ir.Module
	failure := m.NewTag(ir.Import, "failure", ir.I32)
	work := m.NewFunc(ir.Import, "work", ir.Signature{})

	b := m.NewFunc(ir.Export, "attempt", ir.Signature{Results: []ir.Type{ir.I32}}).Build()
	handler, known, other := b.NewBlock("handler"), b.NewBlock("known"), b.NewBlock("other")
	outer := b.Catch(handler)
	b.Call(work)
	b.Catch(outer)
	b.Return(b.Int(ir.I32, 0))

	b.Enter(handler)
	exception := b.Caught()
	b.Branch(b.HasTag(exception, failure), known, other)
	b.Enter(known)
	b.Return(b.Payload(exception, failure, 0))
	b.Enter(other)
	b.Throw(exception)

	fmt.Println(m.Verify())
	// Output: <nil>
}

func ExampleModule_NewData() {
	var m ir.Module
	puts := m.NewFunc(ir.Import, "puts", ir.Signature{Params: []ir.Type{ir.Ptr}, Results: []ir.Type{ir.I32}})
	name := m.NewData(ir.Local, "name", ir.Bytes("puts\x00")).ReadOnly()
	m.NewData(ir.Export, "method", ir.Int(ir.I32, 1), ir.Address(name, 0), ir.Address(puts, 0))
	fmt.Print(m.String())
	// Output:
	// tir 1
	//
	// import func puts(ptr) -> i32
	// const data name { "puts\x00" }
	// export data method { i32 1, address name, address puts }
}

func ExampleModule_Verify() {
	var m ir.Module
	b := m.NewFunc(ir.Local, "half", ir.Signature{Params: []ir.Type{ir.F64}, Results: []ir.Type{ir.F64}}).Build()
	b.Return(b.Binary(ir.Div, b.Param(0), b.Int(ir.I32, 2)))
	fmt.Println(m.Verify())
	// Output: function "half", block entry, `%1 = f64.div %0, i32 2`: operand 1 is i32, not f64
}

func ExampleParse() {
	_, err := ir.Parse([]byte(`tir 1
import func putchar(i32) -> i32
export func main() -> i32 {
  %status = call[putchar] 104, 105
  return %status
}`))
	fmt.Println(err)
	// Output: 4:3: function "main", block b0, `%status: i32 = call[putchar] 104, 105`: it has 2 operands, not 1
}

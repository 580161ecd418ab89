package legalize

import (
	"slices"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// In a native object nothing unwinds the stack. Each thread has one pending exception, in a
// thread-local variable. A function throws by filling that in and returning zeros, and each call
// that may throw is followed by a test of it. A handler moves the exception out of the variable
// into SSA values, one for each word. That keeps its references visible to the collector, and
// lets any number of exceptions be held at once.

// The words of an exception are the address of its tag, which is zero for none, then the
// references of its payload, then the payload's other values.
const (
	tagWord     = 0
	firstRef    = 1
	firstNumber = firstRef + maxPayloadRefs
	numWords    = firstNumber + maxPayloadWords

	wordSize        = 8
	maxPayloadRefs  = 2
	maxPayloadWords = 6

	// PendingSize is the size of a pending exception in bytes.
	PendingSize = wordSize * numWords
)

// An exception is the SSA values that stand for one value of type Exn.
type exception [numWords]ssa.Value

func wordType(i int) ssa.Type {
	if i >= firstRef && i < firstNumber {
		return ssa.Ref
	}
	return ssa.I64
}

// payloadWords returns the first word of each value of a payload, and whether all fit.
func payloadWords(payload []ssa.Type) (words []int, fits bool) {
	ref, number := firstRef, firstNumber
	for _, t := range payload {
		switch t {
		case ssa.Ref:
			words = append(words, ref)
			ref++
		case ssa.V128:
			words = append(words, number)
			number += 2
		default:
			words = append(words, number)
			number++
		}
	}
	return words, ref <= firstNumber && number <= numWords
}

type exceptionLowerer struct {
	*Native
	*rewriter
	exceptions map[ssa.Value]*exception // by value of type Exn
	outermost  bool                     // there is no caller to throw to
	untested   bool                     // the last call may have thrown, and no test has followed it yet
	propagate  *ssa.Block               // passes a pending exception on to the caller; made when first needed
}

// LowerExceptions leaves nothing of type Exn. An exception that leaves the outermost
// function traps. It follows ResolvePointers.
func (n *Native) LowerExceptions(f *ssa.Func, outermost bool) {
	if n.Throws == nil {
		return
	}
	l := exceptionLowerer{Native: n, rewriter: new(rewriter), exceptions: map[ssa.Value]*exception{}, outermost: outermost}
	l.Start(f)
	for _, b := range f.Blocks {
		l.Visit(b, l.visit)
	}
	if l.propagate != nil {
		l.Continue(l.propagate)
		l.leave()
	}
	l.Finish()
	f.DropAliases()
}

func (l *exceptionLowerer) visit(v ssa.Value, inst ssa.Inst) {
	// The test goes after a call's results. An Invoke makes its own, which leads to the handler.
	if inst.Op != ssa.Result && inst.Op != ssa.Invoke {
		l.testLastCall()
	}
	switch op := inst.Op; {
	case inst.Type == ssa.Exn:
		l.define(v, inst)
	case op == ssa.ExnIs:
		words := l.wordsOf(inst.Args[0])
		l.trapIfNull(words)
		l.Replace(v, l.Binary(ssa.Eq, words[tagWord], l.symbolAddress(inst.Index())))
	case op == ssa.ExnGet:
		l.Replace(v, l.payload(l.wordsOf(inst.Args[0]), inst))
	case op == ssa.Throw:
		l.throw(l.wordsOf(inst.Args[0]))
	case op == ssa.Invoke:
		l.invoke()
	case op.Has(ssa.IsCall):
		l.call(v, inst)
	default:
		l.Keep(v)
	}
}

// invoke branches to the normal successor if the last call threw nothing, and else to the handler.
func (l *exceptionLowerer) invoke() {
	returned := l.Const(ssa.I32, 1)
	if l.untested {
		returned = l.nothingPending()
		l.untested = false
	}
	l.End(ssa.Inst{Op: ssa.Branch}, returned)
}

func (l *exceptionLowerer) call(v ssa.Value, inst ssa.Inst) {
	mayThrow := !inst.Op.NamesSymbol() || l.Throws[inst.Index()]
	isTailCall := inst.Op.Has(ssa.Terminator)
	l.Keep(v)
	switch {
	case !isTailCall:
		l.untested = mayThrow
	case mayThrow && l.outermost:
		l.callAndReturn(v)
	}
}

// wordsOf returns the values that stand for an exception. A phi may ask for them before they are
// defined, so they start as placeholders, which define replaces.
func (l *exceptionLowerer) wordsOf(x ssa.Value) *exception {
	if words := l.exceptions[x]; words != nil {
		return words
	}
	isNull := l.Inst(x).Op == ssa.Const
	words := new(exception)
	for i := range words {
		words[i] = l.Zero(wordType(i))
		if !isNull {
			words[i] = l.Add(ssa.Inst{Type: wordType(i)})
		}
	}
	l.exceptions[x] = words
	return words
}

// define lowers an instruction whose result is an exception.
func (l *exceptionLowerer) define(v ssa.Value, inst ssa.Inst) {
	args := slices.Clone(l.Args(v))
	var words exception
	switch inst.Op {
	case ssa.ExnNew:
		words = l.pack(inst.Index(), args)
	case ssa.Caught:
		words = l.takePending()
	default:
		words = l.chooseEachWord(inst.Op, args)
	}
	for i, placeholder := range l.wordsOf(v) {
		l.Replace(placeholder, words[i])
	}
}

// takePending loads the pending exception, and leaves none.
func (l *exceptionLowerer) takePending() (words exception) {
	l.Block.Cold = true
	pending := l.pending()
	for i := range words {
		words[i] = l.Load(wordType(i), ssa.SpaceHeap, pending, uint64(wordSize*i))
	}
	l.Store(ssa.I64, ssa.SpaceHeap, pending, wordSize*tagWord, l.Zero(ssa.I64))
	return words
}

// chooseEachWord repeats a phi or a select of exceptions for each of their words.
func (l *exceptionLowerer) chooseEachWord(op ssa.Op, args []ssa.Value) (words exception) {
	for i := range words {
		operands := slices.Clone(args)
		for j, arg := range args {
			if l.TypeOf(arg) == ssa.Exn {
				operands[j] = l.wordsOf(arg)[i]
			}
		}
		words[i] = l.EmitList(ssa.Inst{Op: op, Type: wordType(i)}, operands...)
	}
	return words
}

// pack returns the words of a new exception.
func (l *exceptionLowerer) pack(tag uint32, payload []ssa.Value) (words exception) {
	for i := range words {
		words[i] = l.Zero(wordType(i))
	}
	words[tagWord] = l.symbolAddress(tag)
	places, _ := payloadWords(l.Module.Symbols[tag].Signature.Params)
	for i, x := range payload {
		at := places[i]
		switch l.TypeOf(x) {
		case ssa.I32:
			words[at] = l.Unary(ssa.ExtendI32U, ssa.I64, x)
		case ssa.F32:
			words[at] = l.Unary(ssa.ExtendI32U, ssa.I64, l.Unary(ssa.Reinterpret, ssa.I32, x))
		case ssa.F64:
			words[at] = l.Unary(ssa.Reinterpret, ssa.I64, x)
		case ssa.V128:
			for lane := range 2 {
				words[at+lane] = l.Emit(ssa.Inst{Op: ssa.ExtractLane, Type: ssa.I64, Shape: ssa.I64x2, Imm: uint64(lane), Args: [3]ssa.Value{x}})
			}
		default:
			words[at] = x
		}
	}
	return words
}

// payload returns the value that an ExnGet reads. It traps if the exception has another tag.
func (l *exceptionLowerer) payload(words *exception, get ssa.Inst) ssa.Value {
	l.TrapIf(l.Binary(ssa.Ne, words[tagWord], l.symbolAddress(get.Index())), trap.CastFailure)
	places, _ := payloadWords(l.Module.Symbols[get.Index()].Signature.Params)
	at := places[get.Imm]
	x := words[at]
	switch get.Type {
	case ssa.I32:
		return l.Unary(ssa.WrapI64, ssa.I32, x)
	case ssa.F32:
		return l.Unary(ssa.Reinterpret, ssa.F32, l.Unary(ssa.WrapI64, ssa.I32, x))
	case ssa.F64:
		return l.Unary(ssa.Reinterpret, ssa.F64, x)
	case ssa.V128:
		low := l.Emit(ssa.Inst{Op: ssa.Splat, Type: ssa.V128, Shape: ssa.I64x2, Args: [3]ssa.Value{x}})
		return l.Emit(ssa.Inst{Op: ssa.ReplaceLane, Type: ssa.V128, Shape: ssa.I64x2, Imm: 1, Args: [3]ssa.Value{low, words[at+1]}})
	default:
		return x
	}
}

// pending returns the address of the thread's pending exception.
func (l *exceptionLowerer) pending() ssa.Value {
	thread := l.Emit(ssa.Inst{Op: ssa.ThreadPointer, Type: ssa.I64})
	return l.Binary(ssa.Add, thread, l.symbolAddress(l.Pending))
}

func (l *exceptionLowerer) nothingPending() ssa.Value {
	tag := l.Load(ssa.I64, ssa.SpaceHeap, l.pending(), wordSize*tagWord)
	return l.BinaryConst(ssa.Eq, tag, 0)
}

// testLastCall passes on what the last call may have thrown.
func (l *exceptionLowerer) testLastCall() {
	if !l.untested {
		return
	}
	l.untested = false
	if l.propagate == nil {
		l.propagate = l.NewBlock()
		l.propagate.Cold = true
	}
	next := l.NewBlock()
	l.Branch(l.nothingPending(), next, l.propagate, ssa.FirstLikely)
	l.Continue(next)
}

// trapIfNull does what wasm does with a null exception.
func (l *exceptionLowerer) trapIfNull(words *exception) {
	l.TrapIf(l.BinaryConst(ssa.Eq, words[tagWord], 0), trap.NullException)
}

func (l *exceptionLowerer) throw(words *exception) {
	l.trapIfNull(words)
	pending := l.pending()
	for i, word := range words {
		l.Store(wordType(i), ssa.SpaceHeap, pending, uint64(wordSize*i), word)
	}
	l.leave()
}

// leave ends the function while an exception is pending.
func (l *exceptionLowerer) leave() {
	if l.outermost {
		l.Trap(trap.Unreachable)
		return
	}
	var zeros []ssa.Value
	for _, t := range l.Signature.Results {
		zeros = append(zeros, l.Zero(t))
	}
	l.End(ssa.Inst{Op: ssa.Return}, zeros...)
}

// callAndReturn turns a tail call into one after which there is room for a test.
func (l *exceptionLowerer) callAndReturn(call ssa.Value) {
	if inst := l.Inst(call); inst.Op == ssa.ReturnCall {
		inst.Op = ssa.Call
	} else {
		inst.Op = ssa.CallAddress
	}
	var results []ssa.Value
	for i, t := range l.Signature.Results {
		results = append(results, l.Result(call, i, t))
	}
	l.untested = true
	l.testLastCall()
	l.End(ssa.Inst{Op: ssa.Return}, results...)
}

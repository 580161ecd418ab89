package legalize

import (
	"slices"

	"github.com/tamarack/tamarack/internal/contract/trap"
	"github.com/tamarack/tamarack/internal/ssa"
)

// In a native object nothing unwinds. A function throws by filling its thread's
// pending exception and returning zeros, and each call that may throw is followed
// by a test of that. A handler takes the exception out, as so many SSA values,
// which keeps its references traced and lets any number of exceptions be held.

// The words of an exception: the address of its tag, which is zero for none, then
// the references of its payload, then the rest.
const (
	firstRef    = 1
	firstNumber = firstRef + maxPayloadRefs
	numWords    = firstNumber + maxPayloadWords

	maxPayloadRefs  = 2
	maxPayloadWords = 6

	// PendingSize is the size of a pending exception in bytes.
	PendingSize = 8 * numWords
)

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
		if t == ssa.Ref {
			words, ref = append(words, ref), ref+1
		} else if words, number = append(words, number), number+1; t == ssa.V128 {
			number++
		}
	}
	return words, ref <= firstNumber && number <= numWords
}

// MayThrow returns Native.Throws for m. Whatever cannot be seen may throw.
func MayThrow(m *ssa.Module) []bool {
	throws, callers, concerned := make([]bool, len(m.Symbols)), make([][]int, len(m.Symbols)), false
	var work []int
	for i, s := range m.Symbols {
		concerned = concerned || s.Kind == ssa.TagSymbol
		if throws[i] = s.Func == nil; s.Func != nil {
			for _, inst := range s.Func.Insts {
				switch inst.Op {
				case ssa.Call, ssa.ReturnCall:
					callers[inst.Index()] = append(callers[inst.Index()], i)
				case ssa.CallAddress, ssa.ReturnCallAddress, ssa.Throw:
					throws[i] = true
				}
				concerned = concerned || inst.Type == ssa.Exn
			}
		}
		if throws[i] {
			work = append(work, i)
		}
	}
	if !concerned {
		return nil
	}
	for next := 0; next < len(work); next++ {
		for _, caller := range callers[work[next]] {
			if !throws[caller] {
				throws[caller], work = true, append(work, caller)
			}
		}
	}
	return throws
}

type exceptionLowerer struct {
	*Native
	*rewriter
	exceptions map[ssa.Value]*exception
	outermost  bool // there is no caller to throw to
	unchecked  bool // the last call may have thrown
	propagate  *ssa.Block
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
	if inst.Op != ssa.Result && inst.Op != ssa.Invoke {
		l.check()
	}
	switch op := inst.Op; {
	case inst.Type == ssa.Exn:
		l.define(v, inst)
	case op == ssa.ExnIs:
		l.Replace(v, l.Binary(ssa.Eq, l.tagOf(l.wordsOf(inst.Args[0])), l.symbolAddress(inst.Index())))
	case op == ssa.ExnGet:
		l.Replace(v, l.payload(l.wordsOf(inst.Args[0]), inst))
	case op == ssa.Throw:
		l.throw(l.wordsOf(inst.Args[0]))
	case op == ssa.Invoke:
		none := l.Const(ssa.I32, 1)
		if l.unchecked {
			none, l.unchecked = l.BinaryConst(ssa.Eq, l.pendingTag(), 0), false
		}
		l.End(ssa.Inst{Op: ssa.Branch}, none)
	case op.Has(ssa.IsCall):
		throws := !op.NamesSymbol() || l.Throws[inst.Index()]
		if l.Keep(v); !op.Has(ssa.Terminator) {
			l.unchecked = throws
		} else if throws && l.outermost {
			l.callAndReturn(v)
		}
	default:
		l.Keep(v)
	}
}

// wordsOf returns the values that stand for an exception, which a phi may ask for
// before they are defined.
func (l *exceptionLowerer) wordsOf(x ssa.Value) *exception {
	words := l.exceptions[x]
	if words == nil {
		words = new(exception)
		for i := range words {
			if words[i] = l.Zero(wordType(i)); l.Inst(x).Op != ssa.Const {
				words[i] = l.Add(ssa.Inst{Type: wordType(i)})
			}
		}
		l.exceptions[x] = words
	}
	return words
}

func (l *exceptionLowerer) define(v ssa.Value, inst ssa.Inst) {
	var words exception
	switch args := slices.Clone(l.Args(v)); inst.Op {
	case ssa.ExnNew:
		words = l.pack(inst.Index(), args)
	case ssa.Caught:
		l.Block.Cold = true
		pending := l.pending()
		for i := range words {
			words[i] = l.Load(wordType(i), ssa.SpaceHeap, pending, uint64(8*i))
		}
		l.Store(ssa.I64, ssa.SpaceHeap, pending, 0, l.Zero(ssa.I64))
	default: // a phi or a select
		for i := range words {
			operands := slices.Clone(args)
			for j, arg := range args {
				if l.TypeOf(arg) == ssa.Exn {
					operands[j] = l.wordsOf(arg)[i]
				}
			}
			words[i] = l.EmitList(ssa.Inst{Op: inst.Op, Type: wordType(i)}, operands...)
		}
	}
	for i, placeholder := range l.wordsOf(v) {
		l.Replace(placeholder, words[i])
	}
}

func (l *exceptionLowerer) pack(tag uint32, payload []ssa.Value) (words exception) {
	for i := range words {
		words[i] = l.Zero(wordType(i))
	}
	words[0] = l.symbolAddress(tag)
	places, _ := payloadWords(l.Module.Symbols[tag].Signature.Params)
	for i, x := range payload {
		switch at := places[i]; l.TypeOf(x) {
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

func (l *exceptionLowerer) payload(words *exception, get ssa.Inst) ssa.Value {
	l.TrapIf(l.Binary(ssa.Ne, words[0], l.symbolAddress(get.Index())), trap.CastFailure)
	places, _ := payloadWords(l.Module.Symbols[get.Index()].Signature.Params)
	at := places[get.Imm]
	switch x := words[at]; get.Type {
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

func (l *exceptionLowerer) pending() ssa.Value {
	return l.Binary(ssa.Add, l.Emit(ssa.Inst{Op: ssa.ThreadPointer, Type: ssa.I64}), l.symbolAddress(l.Pending))
}

func (l *exceptionLowerer) pendingTag() ssa.Value {
	return l.Load(ssa.I64, ssa.SpaceHeap, l.pending(), 0)
}

// check passes on what the last call may have thrown.
func (l *exceptionLowerer) check() {
	if !l.unchecked {
		return
	}
	if l.unchecked = false; l.propagate == nil {
		l.propagate = l.NewBlock()
		l.propagate.Cold = true
	}
	next := l.NewBlock()
	l.Branch(l.BinaryConst(ssa.Eq, l.pendingTag(), 0), next, l.propagate, ssa.FirstLikely)
	l.Continue(next)
}

// tagOf traps on null, as wasm does.
func (l *exceptionLowerer) tagOf(words *exception) ssa.Value {
	l.TrapIf(l.BinaryConst(ssa.Eq, words[0], 0), trap.NullException)
	return words[0]
}

func (l *exceptionLowerer) throw(words *exception) {
	l.tagOf(words)
	pending := l.pending()
	for i, word := range words {
		l.Store(wordType(i), ssa.SpaceHeap, pending, uint64(8*i), word)
	}
	l.leave()
}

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

// callAndReturn turns a tail call into one after which there is room for a check.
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
	l.unchecked = true
	l.check()
	l.End(ssa.Inst{Op: ssa.Return}, results...)
}

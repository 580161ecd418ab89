package typing

import "github.com/tamarack/tamarack/internal/ssa"

type operands = [5]Set

// rules serves what is neither arithmetic nor an access. An operation that is
// left out takes any values and gives none.
var rules = [ssa.NumOps]Rule{
	ssa.Const:  {Result: Values},
	ssa.Param:  {Result: Values},
	ssa.Phi:    {Result: Values},
	ssa.Result: {Result: Values, operands: operands{void}},
	ssa.Caught: {Result: ref},
	ssa.Alias:  {Result: Values | void, operands: operands{tied}},
	ssa.Select: {Result: Values, operands: operands{i32, tied, tied}},

	ssa.GlobalGet:  {Result: Values},
	ssa.MemorySize: {Result: ints},
	ssa.MemoryGrow: {Result: ints, operands: operands{tied}},
	ssa.MemoryFill: {operands: operands{ints, i32, ints}},
	ssa.MemoryCopy: {operands: operands{ints, ints, ints}},
	ssa.MemoryInit: {operands: operands{ints, i32, i32}},
	ssa.TableGet:   {Result: refs, operands: operands{ints}},
	ssa.TableSet:   {operands: operands{ints, refs}},
	ssa.TableSize:  {Result: ints},
	ssa.TableGrow:  {Result: ints, operands: operands{refs, tied}},
	ssa.TableFill:  {operands: operands{ints, refs, ints}},
	ssa.TableCopy:  {operands: operands{ints, ints, ints}},
	ssa.TableInit:  {operands: operands{ints, i32, i32}},

	ssa.RefNull:          {Result: refs},
	ssa.RefFunc:          {Result: funcRef},
	ssa.RefIsNull:        {Result: i32, operands: operands{refs}},
	ssa.RefEq:            {Result: i32, operands: operands{ref, ref}},
	ssa.RefAsNonNull:     {Result: refs, operands: operands{tied}},
	ssa.RefTest:          {Result: i32, operands: operands{refs}},
	ssa.RefCast:          {Result: refs, operands: operands{tied}},
	ssa.RefRefine:        {Result: refs, operands: operands{tied}},
	ssa.RefI31:           {Result: ref, operands: operands{i32}},
	ssa.I31GetS:          {Result: i32, operands: operands{ref}},
	ssa.I31GetU:          {Result: i32, operands: operands{ref}},
	ssa.AnyConvertExtern: {Result: ref, operands: operands{ref}},
	ssa.ExternConvertAny: {Result: ref, operands: operands{ref}},

	ssa.StructNew:        {Result: ref},
	ssa.StructNewDefault: {Result: ref},
	ssa.StructGet:        {Result: Values, operands: operands{ref}},
	ssa.StructGetS:       {Result: i32, operands: operands{ref}},
	ssa.StructGetU:       {Result: i32, operands: operands{ref}},
	ssa.StructSet:        {operands: operands{ref}},
	ssa.ArrayNew:         {Result: ref, operands: operands{Values, i32}},
	ssa.ArrayNewDefault:  {Result: ref, operands: operands{i32}},
	ssa.ArrayNewFixed:    {Result: ref},
	ssa.ArrayNewData:     {Result: ref, operands: operands{i32, i32}},
	ssa.ArrayNewElem:     {Result: ref, operands: operands{i32, i32}},
	ssa.ArrayGet:         {Result: Values, operands: operands{ref, i32}},
	ssa.ArrayGetS:        {Result: i32, operands: operands{ref, i32}},
	ssa.ArrayGetU:        {Result: i32, operands: operands{ref, i32}},
	ssa.ArraySet:         {operands: operands{ref, i32}},
	ssa.ArrayLen:         {Result: i32, operands: operands{ref}},
	ssa.ArrayFill:        {Least: 4, Exact: true, operands: operands{ref, i32, Values, i32}},
	ssa.ArrayCopy:        {Least: 5, Exact: true, operands: operands{ref, i32, ref, i32, i32}},
	ssa.ArrayInitData:    {Least: 4, Exact: true, operands: operands{ref, i32, i32, i32}},
	ssa.ArrayInitElem:    {Least: 4, Exact: true, operands: operands{ref, i32, i32, i32}},

	ssa.FuelClaim: {Result: i64},
	ssa.FuelGet:   {Result: i64},
	ssa.FuelSet:   {operands: operands{i64}},

	ssa.ExnNew: {Result: ref},
	ssa.ExnIs:  {Result: i32, operands: operands{ref}},
	ssa.ExnGet: {Result: Values, operands: operands{ref}},

	ssa.CallIndirect:       {Least: 1, last: ints},
	ssa.CallRef:            {Least: 1, last: funcRef},
	ssa.CallRecord:         {Least: 1, last: i64},
	ssa.CallAddress:        {Least: 1, last: i64},
	ssa.ReturnCallIndirect: {Least: 1, last: ints},
	ssa.ReturnCallRef:      {Least: 1, last: funcRef},
	ssa.ReturnCallRecord:   {Least: 1, last: i64},
	ssa.ReturnCallAddress:  {Least: 1, last: i64},

	ssa.StackSlot:    {Result: ints},
	ssa.StackAlloc:   {Result: ints, operands: operands{tied}},
	ssa.StackSave:    {Result: ints},
	ssa.StackRestore: {operands: operands{ints}},
	ssa.StackFrame:   {Result: ints},

	ssa.RefAddress:    {Result: i64, operands: operands{hostRef}},
	ssa.ThreadPointer: {Result: i64},

	ssa.Context:       {Result: i64},
	ssa.SymbolAddress: {Result: ints},
	ssa.HeapAddress:   {Result: i64, operands: operands{i64, ref}},
	ssa.TrapIf:        {operands: operands{i32}},
	ssa.YieldIf:       {operands: operands{i32}},
	ssa.Bound:         {Result: ints, operands: operands{tied, tied}},
	ssa.Allocate:      {Result: ref, operands: operands{ints}},

	ssa.Branch: {operands: operands{i32}},
	ssa.Switch: {operands: operands{i32}},
	ssa.Throw:  {operands: operands{ref}},
}

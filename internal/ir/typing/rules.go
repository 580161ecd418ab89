package typing

import "github.com/tamarack/tamarack/internal/ir"

type operands = [5]Set

// rules serves what is neither arithmetic nor an access. An operation that is
// left out takes any values and gives none.
var rules = [ir.NumOps]Rule{
	ir.Const:  {Result: Values},
	ir.Param:  {Result: Values},
	ir.Phi:    {Result: Values},
	ir.Result: {Result: Values, operands: operands{void}},
	ir.Caught: {Result: ref},
	ir.Alias:  {Result: Values | void, operands: operands{tied}},
	ir.Select: {Result: Values, operands: operands{i32, tied, tied}},

	ir.GlobalGet:  {Result: Values},
	ir.MemorySize: {Result: ints},
	ir.MemoryGrow: {Result: ints, operands: operands{tied}},
	ir.MemoryFill: {operands: operands{ints, i32, ints}},
	ir.MemoryCopy: {operands: operands{ints, ints, ints}},
	ir.MemoryInit: {operands: operands{ints, i32, i32}},
	ir.TableGet:   {Result: refs, operands: operands{ints}},
	ir.TableSet:   {operands: operands{ints, refs}},
	ir.TableSize:  {Result: ints},
	ir.TableGrow:  {Result: ints, operands: operands{refs, tied}},
	ir.TableFill:  {operands: operands{ints, refs, ints}},
	ir.TableCopy:  {operands: operands{ints, ints, ints}},
	ir.TableInit:  {operands: operands{ints, i32, i32}},

	ir.RefNull:          {Result: refs},
	ir.RefFunc:          {Result: funcRef},
	ir.RefIsNull:        {Result: i32, operands: operands{refs}},
	ir.RefEq:            {Result: i32, operands: operands{ref, ref}},
	ir.RefAsNonNull:     {Result: refs, operands: operands{tied}},
	ir.RefTest:          {Result: i32, operands: operands{refs}},
	ir.RefCast:          {Result: refs, operands: operands{tied}},
	ir.RefRefine:        {Result: refs, operands: operands{tied}},
	ir.RefI31:           {Result: ref, operands: operands{i32}},
	ir.I31GetS:          {Result: i32, operands: operands{ref}},
	ir.I31GetU:          {Result: i32, operands: operands{ref}},
	ir.AnyConvertExtern: {Result: ref, operands: operands{ref}},
	ir.ExternConvertAny: {Result: ref, operands: operands{ref}},

	ir.StructNew:        {Result: ref},
	ir.StructNewDefault: {Result: ref},
	ir.StructGet:        {Result: Values, operands: operands{ref}},
	ir.StructGetS:       {Result: i32, operands: operands{ref}},
	ir.StructGetU:       {Result: i32, operands: operands{ref}},
	ir.StructSet:        {operands: operands{ref}},
	ir.ArrayNew:         {Result: ref, operands: operands{Values, i32}},
	ir.ArrayNewDefault:  {Result: ref, operands: operands{i32}},
	ir.ArrayNewFixed:    {Result: ref},
	ir.ArrayNewData:     {Result: ref, operands: operands{i32, i32}},
	ir.ArrayNewElem:     {Result: ref, operands: operands{i32, i32}},
	ir.ArrayGet:         {Result: Values, operands: operands{ref, i32}},
	ir.ArrayGetS:        {Result: i32, operands: operands{ref, i32}},
	ir.ArrayGetU:        {Result: i32, operands: operands{ref, i32}},
	ir.ArraySet:         {operands: operands{ref, i32}},
	ir.ArrayLen:         {Result: i32, operands: operands{ref}},
	ir.ArrayFill:        {Least: 4, Exact: true, operands: operands{ref, i32, Values, i32}},
	ir.ArrayCopy:        {Least: 5, Exact: true, operands: operands{ref, i32, ref, i32, i32}},
	ir.ArrayInitData:    {Least: 4, Exact: true, operands: operands{ref, i32, i32, i32}},
	ir.ArrayInitElem:    {Least: 4, Exact: true, operands: operands{ref, i32, i32, i32}},

	ir.FuelClaim: {Result: i64},
	ir.FuelGet:   {Result: i64},
	ir.FuelSet:   {operands: operands{i64}},

	ir.ExnNew: {Result: ref},
	ir.ExnIs:  {Result: i32, operands: operands{ref}},
	ir.ExnGet: {Result: Values, operands: operands{ref}},

	ir.CallIndirect:       {Least: 1, last: ints},
	ir.CallRef:            {Least: 1, last: funcRef},
	ir.CallRecord:         {Least: 1, last: i64},
	ir.CallAddress:        {Least: 1, last: i64},
	ir.ReturnCallIndirect: {Least: 1, last: ints},
	ir.ReturnCallRef:      {Least: 1, last: funcRef},
	ir.ReturnCallRecord:   {Least: 1, last: i64},
	ir.ReturnCallAddress:  {Least: 1, last: i64},

	ir.StackSlot:    {Result: ints},
	ir.StackAlloc:   {Result: ints, operands: operands{tied}},
	ir.StackSave:    {Result: ints},
	ir.StackRestore: {operands: operands{ints}},
	ir.StackFrame:   {Result: ints},

	ir.RefAddress:    {Result: i64, operands: operands{hostRef}},
	ir.ThreadPointer: {Result: i64},

	ir.Context:       {Result: i64},
	ir.SymbolAddress: {Result: ints},
	ir.HeapAddress:   {Result: i64, operands: operands{i64, ref}},
	ir.TrapIf:        {operands: operands{i32}},
	ir.YieldIf:       {operands: operands{i32}},
	ir.Bound:         {Result: ints, operands: operands{tied, tied}},
	ir.Allocate:      {Result: ref, operands: operands{ints}},

	ir.Branch: {operands: operands{i32}},
	ir.Switch: {operands: operands{i32}},
	ir.Throw:  {operands: operands{ref}},
}

package wasm

// OpensBlock reports whether op starts a block, and so binds a label.
func (op Op) OpensBlock() bool {
	immediates := op.Info().Immediates
	return immediates == ImmBlock || immediates == ImmTryTable
}

// IsClause reports whether op divides or ends a block.
func (op Op) IsClause() bool {
	return op == OpElse || op == OpCatch || op == OpCatchAll || op.EndsBlock()
}

// EndsBlock reports whether op is a block's last clause.
func (op Op) EndsBlock() bool { return op == OpEnd || op == OpDelegate }

// Continues reports whether op may close the arm of a block that opener began.
// The arm of a whole expression counts as begun by a block instruction.
func (op Op) Continues(opener Op) bool {
	switch op {
	case OpElse:
		return opener == OpIf
	case OpCatch, OpCatchAll:
		return opener == OpTry || opener == OpCatch
	case OpDelegate:
		return opener == OpTry
	}
	return op == OpEnd
}

package wasm

// OpensBlock reports whether op starts a block, and so binds a label.
func (op Op) OpensBlock() bool {
	immediates := op.Info().Immediates
	return immediates == ImmBlock || immediates == ImmTryTable
}

// IsClause reports whether op divides or ends a block. The parts into which clauses divide a block
// are its arms.
func (op Op) IsClause() bool {
	return op == OpElse || op == OpCatch || op == OpCatchAll || op.EndsBlock()
}

// EndsBlock reports whether op is a block's last clause.
func (op Op) EndsBlock() bool { return op == OpEnd || op == OpDelegate }

// Continues reports whether op is a clause that may end an arm which opener began. A whole
// expression counts as an arm that OpBlock began.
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

package wasmgen

func (g *generator) declareTags() {
	for i := 0; i < 3 && g.exceptions; i++ {
		payload := g.typeList(3*i, g.types)
		g.field("(tag $e%d%s)", i, clause("param", payload))
		g.tags = append(g.tags, payload)
	}
}

// chooseToThrow decides whether to throw, more often where something may catch.
func (g *generator) chooseToThrow() bool {
	if g.catches && g.oneIn(2) {
		return true
	}
	return g.oneIn(5)
}

func (g *generator) throw() *node {
	if g.risk() {
		return stmt("(throw_ref %s)", exnRef.zero())
	}
	tag := g.IntN(len(g.tags))
	return stmt("(throw $e%d %s)", tag, g.values(g.tags[tag], 2))
}

// tryBody returns statements that are likely to throw.
func (g *generator) tryBody(depth int) *node {
	outer := g.catches
	g.catches = true
	code := g.statements(depth - 1)
	if call := g.callStatement(3); call != nil {
		code.kids = append(code.kids, call)
	}
	if g.oneIn(2) {
		code.kids = append(code.kids, stmt("(if %s (then %s))", g.condition(2), g.throw()))
	}
	code.kids = append(code.kids, g.statements(depth-2).kids...)
	g.catches = outer
	return code
}

// The forms of a statement that catches exceptions. Those of the legacy proposal come
// first. Any higher number gives a try_table with a catch and a catch_all.
const (
	legacyCatch = iota
	legacyDelegate
	catchAllRef
	catchRef
)

// tryStatement returns code that may throw, with handlers around it.
func (g *generator) tryStatement(depth int) *node {
	tag := g.IntN(len(g.tags))
	done := g.newLabel()   // the end of the statement
	caught := g.newLabel() // the handler for the tag
	other := g.newLabel()  // the handler for all else
	body := g.tryBody(depth)
	payload := g.tags[tag]
	handler := lines(g.consume(payload), g.statements(depth-1))

	firstForm := pickIf(g.config.Portable, catchAllRef, legacyCatch)
	switch firstForm + g.IntN(6) {
	case legacyCatch:
		return stmt("try%s catch $e%d%s end", body, tag, handler)
	case legacyDelegate:
		return stmt("try %s try%s delegate %s catch $e%d%s catch_all%s (if %s (then (rethrow %s))) end",
			done, body, done, tag, handler, g.statements(depth-2), g.condition(2), done)
	case catchAllRef: // cleans up, and may throw the exception again
		return stmt("(block %s (block %s (result exnref) (try_table (catch_all_ref %s)%s) (br %s))%s"+
			" (if (param exnref) %s (then (throw_ref)) (else (drop))))",
			done, caught, caught, body, done, g.statements(depth-2), g.condition(2))
	case catchRef:
		return stmt("(block %s (block %s%s (result exnref) (try_table (catch_ref $e%d %s)%s) (br %s)) (drop)%s)",
			done, caught, clause("result", payload), tag, caught, body, done, handler)
	}
	return stmt("(block %s (block %s (block %s%s (try_table (catch $e%d %s) (catch_all %s)%s) (br %s))%s (br %s))%s)",
		done, other, caught, clause("result", payload), tag, caught, other, body, done, handler, done, g.statements(depth-2))
}

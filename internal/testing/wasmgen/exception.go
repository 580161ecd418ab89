package wasmgen

func (g *generator) declareTags() {
	for i := 0; i < 3 && g.exceptions; i++ {
		payload := g.typeList(3*i, g.types)
		g.field("(tag $e%d%s)", i, clause("param", payload))
		g.tags = append(g.tags, payload)
	}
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

func (g *generator) tryStatement(depth int) *node {
	tag, done, caught, other := g.IntN(len(g.tags)), g.newLabel(), g.newLabel(), g.newLabel()
	body, payload := g.tryBody(depth), g.tags[tag]
	handler := lines(g.consume(payload), g.statements(depth-1))
	switch pickIf(g.config.Portable, 2, 0) + g.IntN(6) {
	case 0:
		return stmt("try%s catch $e%d%s end", body, tag, handler)
	case 1:
		return stmt("try %s try%s delegate %s catch $e%d%s catch_all%s (if %s (then (rethrow %s))) end",
			done, body, done, tag, handler, g.statements(depth-2), g.condition(2), done)
	case 2: // cleans up, and may throw the exception again
		return stmt("(block %s (block %s (result exnref) (try_table (catch_all_ref %s)%s) (br %s))%s (if (param exnref) %s (then (throw_ref)) (else (drop))))",
			done, caught, caught, body, done, g.statements(depth-2), g.condition(2))
	case 3:
		return stmt("(block %s (block %s%s (result exnref) (try_table (catch_ref $e%d %s)%s) (br %s)) (drop)%s)",
			done, caught, clause("result", payload), tag, caught, body, done, handler)
	}
	return stmt("(block %s (block %s (block %s%s (try_table (catch $e%d %s) (catch_all %s)%s) (br %s))%s (br %s))%s)",
		done, other, caught, clause("result", payload), tag, caught, other, body, done, handler, done, g.statements(depth-2))
}

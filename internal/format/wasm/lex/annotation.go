package lex

import "slices"

// scanAnnotation extends the current ( over a whole annotation and reports
// whether the parser wants it.
func (l *Lexer) scanAnnotation() bool {
	start := l.Start
	name, pos := l.annotationName()
	for depth := 1; depth > 0; pos = l.End {
		l.scan(pos)
		switch l.Kind {
		case EOF:
			l.FailAt(start, "unclosed annotation, expected )")
		case Open:
			depth++
		case Close:
			depth--
		}
	}
	l.Kind = Annotation
	l.Start = start
	return slices.Contains(l.vocabulary.Annotations, string(name))
}

// annotationName returns the name of the annotation at the current token, and where that name ends.
func (l *Lexer) annotationName() (name []byte, end int) {
	const empty = "empty annotation id"
	start := l.Start + len("(@")
	if l.at(start) == '"' {
		end = l.endOfName(start, empty)
		return l.unquote(nil, start, end), end
	}
	end = l.span(start, idChar)
	if end == start {
		l.Fail(empty)
	}
	return l.src[start:end], end
}

// IsAnnotation reports whether the current token is the named annotation.
func (l *Lexer) IsAnnotation(name string) bool {
	if l.Kind != Annotation {
		return false
	}
	found, _ := l.annotationName()
	return string(found) == name
}

// EnterAnnotation moves to the first token inside the current annotation.
func (l *Lexer) EnterAnnotation() {
	_, end := l.annotationName()
	l.Seek(end)
}

package jsproof

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"sort"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/treesitter"
)

// switchName is the global function that rewritten code asks about a mutant.
// For the chosen one it returns a function that gives another value, and for
// the rest nothing. Where it is missing, the code runs as it was written.
var switchName = "_" + rand.Text()[:12]

// rewriter copies a file from start to end, and adds text on the way. It adds
// no line break and repeats no expression.
type rewriter struct {
	source   []byte
	register func(lang.Mutant) int
	out      bytes.Buffer
	copied   int
	// lineStarts holds the offset of each line.
	lineStarts []int
	// statementStart is the offset of the latest expression statement.
	statementStart int
}

func newRewriter(source []byte, register func(lang.Mutant) int) *rewriter {
	r := &rewriter{source: source, register: register, statementStart: -1}
	offset := 0
	for line := range bytes.Lines(source) {
		r.lineStarts, offset = append(r.lineStarts, offset), offset+len(line)
	}
	return r
}

func end(node *treesitter.Node) int { return node.Offset + len(node.Text) }

func (r *rewriter) lineAt(offset int) int { return sort.SearchInts(r.lineStarts, offset+1) }

// plant registers a mutant of the bytes from..to, and returns the code that
// asks for it, or "" when it is not wanted.
func (r *rewriter) plant(mutation lang.Mutation, from, to int, in place) string {
	id := r.register(lang.Mutant{Line: r.lineAt(from), EndLine: r.lineAt(max(from, to-1)), Mutation: mutation, Incidental: in.incidental})
	if id == 0 {
		return ""
	}
	return ask(id)
}

func ask(id int) string { return fmt.Sprintf("globalThis.%s?.(%d)", switchName, id) }

func (r *rewriter) insert(offset int, text string) {
	r.out.Write(r.source[r.copied:offset])
	r.copied = offset
	if offset == r.statementStart && strings.HasPrefix(text, "(") {
		// After a line without a semicolon, a bracket would continue that line.
		r.out.WriteString("0,")
		r.statementStart = -1
	}
	r.out.WriteString(text)
}

// wrap puts a form, in which %s is the question, before a node, and closing
// after whatever inside adds to it. Without a question it adds nothing.
func (r *rewriter) wrap(node *treesitter.Node, question, form, closing string, inside func()) {
	if question == "" {
		inside()
		return
	}
	r.insert(node.Offset, fmt.Sprintf(form, question))
	inside()
	r.insert(end(node), closing)
}

func (r *rewriter) finish() []byte {
	r.insert(len(r.source), "")
	return r.out.Bytes()
}

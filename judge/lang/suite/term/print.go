package term

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Brief shows the outer parts of a value, in no one language's syntax.
func (t *Term) Brief() string { return t.brief(4) }

var operators = map[Op]string{OpJoin: " + ", OpAnd: " and ", OpOr: " or ", OpEqual: " == ", OpLess: " < "}

func (t *Term) brief(depth int) string {
	const most = 6
	if text, isText := t.Quoted(); isText {
		return strconv.Quote(text)
	}
	if t.Op == OpAssign || t.Op == OpOther && t.Text == Settled {
		return t.Kid(0).brief(depth)
	}
	if len(t.Kids) == 0 && t.Op != OpList && t.Op != OpRecord {
		return cmp.Or(t.Text, t.Origin, string(t.Op))
	}
	if depth == 0 {
		return "…"
	}
	var kids []string
	for _, kid := range t.Kids[:min(most, len(t.Kids))] {
		kids = append(kids, kid.brief(depth-1))
	}
	if len(t.Kids) > most {
		kids = append(kids, "…")
	}
	switch t.Op {
	case OpSelect:
		return kids[0] + "." + t.Text
	case OpCall:
		return kids[0] + "(" + strings.Join(kids[1:], ", ") + ")"
	case OpIndex:
		return kids[0] + "[" + kids[1] + "]"
	case OpJoin, OpAnd, OpOr, OpEqual, OpLess:
		return strings.Join(kids, operators[t.Op])
	case OpOther:
		if len(kids) == 2 && !strings.ContainsFunc(t.Text, unicode.IsLetter) {
			return kids[0] + " " + t.Text + " " + kids[1]
		}
	case OpPair:
		return cmp.Or(t.Kids[0].Plain(), kids[0]) + ": " + kids[1]
	case OpList:
		return "[" + strings.Join(kids, ", ") + "]"
	case OpRecord:
		return t.Text + "{" + strings.Join(kids, ", ") + "}"
	}
	return cmp.Or(t.Text, string(t.Op)) + "(" + strings.Join(kids, ", ") + ")"
}

// Digest identifies a value, and unlike its Sum is the same in every process.
func (t *Term) Digest() string {
	sum, numbers := sha256.New(), map[uint64]int{}
	var write func(t *Term)
	write = func(t *Term) {
		if number, seen := numbers[t.Sum]; seen {
			fmt.Fprint(sum, "#", number)
			return
		}
		numbers[t.Sum] = len(numbers)
		fmt.Fprintf(sum, "(%s %q %q %d", t.Op, t.Text, t.Origin, len(t.Kids))
		for _, kid := range t.Kids {
			write(kid)
		}
	}
	write(t)
	return hex.EncodeToString(sum.Sum(nil))
}

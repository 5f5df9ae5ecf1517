package plain_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
	"lattice/judge/terminal/reporttest"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		" a\r\nb\tc\n":                   "a b c",
		"\x1b[1;31mred\x1b[0m":           "red",
		"a\x00b\u202ec":                  "a\ufffdb\ufffdc",
		"a\xff\xfeb":                     "a\ufffdb",
		"exactly 12 b":                   "exactly 12 b",
		"exactly 13 by":                  "exactly 1…",
		"a优惠券会被":                         "a优惠…",
		strings.Repeat(" ", 100) + "end": "…",
	} {
		assert.Equal(t, want, plain.Line(in, 12), "%q", in)
	}
}

func TestExcerptsCountWhatTheyCut(t *testing.T) {
	assert.Equal(t, plain.Excerpt{Text: "b\nc", Omitted: 3}, plain.Tail("a\r\nb\r\nc\r\n", 2, 100))
	assert.Equal(t, plain.Excerpt{Text: "a\nb", Omitted: 2}, plain.Head("a\nb\nc\n", 2, 100))
	assert.Equal(t, plain.Excerpt{Text: "a\nb"}, plain.Head("a\nb\n", 2, 100))
	assert.Equal(t, plain.Excerpt{Text: "券", Omitted: 6}, plain.Tail("优惠券", 2, 5))
	assert.Equal(t, plain.Excerpt{Text: "优", Omitted: 6}, plain.Head("优惠券", 2, 5))
	assert.Equal(t, plain.Excerpt{}, plain.Tail("", 2, 5))
}

func TestAnUnfinishedEscapeHidesOnlyItsLine(t *testing.T) {
	assert.Equal(t, "a\nFAIL", plain.Tail("a\x1b]0;title\nFAIL\n", 5, 100).Text)
}

func TestLineHoldsEveryLimit(t *testing.T) {
	hostile := reporttest.NewHostile(1)
	for i := range 5000 {
		text, limit := hostile.Text(), 3+i%50
		line := plain.Line(text, limit)
		require.LessOrEqual(t, len(line), limit, "%q", text)
		require.True(t, utf8.ValidString(line), "%q", text)
	}
}

func TestFirstTestsKeepsTheOneThatFailed(t *testing.T) {
	passed, failed := evidence.Test{Outcome: "passed"}, evidence.Test{Outcome: "failed"}
	assert.Equal(t, []evidence.Test{failed, passed}, plain.FirstTests([]evidence.Test{passed, passed, passed, failed}, 2))
}

func TestUncheckedCountsTheStepsItDoesNotName(t *testing.T) {
	var r evidence.Report
	for _, name := range strings.Fields("a b c d e f") {
		r.Steps = append(r.Steps, evidence.Result{Name: name, Unchecked: "why " + name})
	}
	assert.Equal(t, "Not checked in this partial run: a (why a); b (why b); c (why c); d (why d); and 2 more steps.", plain.Unchecked(&r))
}

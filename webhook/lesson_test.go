package webhook_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/webhook"
)

func TestLessonsAreReadAsTyped(t *testing.T) {
	learn := func(lesson string) webhook.Command { return webhook.Command{Verb: webhook.Learn, Lesson: lesson} }
	for text, want := range map[string][]webhook.Command{
		"/lattice learn Use `Money`, not List<T> or *int*.":               {learn("Use `Money`, not List<T> or *int*.")},
		"\uFEFF／Lattice　LEARN：金额只在最后取整。\r\n":                              {learn("金额只在最后取整。")},
		"/lattice learn\r\nRound once,\r\non the total.\r\n\r\nThank you": {learn("Round once, on the total.")},
		"/lattice learn: One.\n/lattice approve\n/lattice learn Two.":     {learn("One."), {Verb: webhook.Approve}, learn("Two.")},
		"```\n/lattice learn Wrong.\n```\n/lattice learn Right.":          {learn("Right.")},
		"> /lattice learn Quoted.":                                        nil,
	} {
		assert.Equal(t, want, webhook.Commands(text), "%q", text)
	}
}

func TestLessonsThatAreMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"/lattice learn":                              "the lesson is blank",
		"/lattice learn TODO":                         "the lesson is blank",
		"/lattice learn\n\nRound once.":               "in one paragraph",
		"/lattice learn " + strings.Repeat("长", 2001): "the limit is 2000",
		"/lattice lern Round once.":                   "Did you mean `/lattice learn`?",
	} {
		commands := webhook.Commands(text)
		require.Len(t, commands, 1, "%.40q", text)
		assert.Empty(t, commands[0].Verb)
		assert.Contains(t, commands[0].Mistake, want)
	}
}

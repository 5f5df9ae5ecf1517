package webhook_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/webhook"
)

func TestCommands(t *testing.T) {
	rerun := []webhook.Command{{Verb: webhook.Rerun}}
	for text, want := range map[string][]webhook.Command{
		"/lattice rerun":                         rerun,
		"\uFEFF/Lattice  RERUN \r\n":             rerun,
		"／lattice　rerun。":                        rerun,
		"Flaky.\r\n/lattice rerun\r\nThank you.": rerun,
		"> /lattice approve\n\n/lattice rerun":   rerun,
		"```\nlog\n```\n/lattice rerun":          rerun,
		"/lattice rerun <!-- and approve -->":    rerun,
		"/lattice":                               {{Verb: webhook.Help}},
		"/lattice help me":                       {{Verb: webhook.Help}},
		"/lattice approve":                       {{Verb: webhook.Approve}},
		"/lattice escalate":                      {{Verb: webhook.Escalate}},
		"/lattice escalate: the *spec* is wrong": {{Verb: webhook.Escalate, Reason: "the spec is wrong"}},
		"/lattice approve `Big-1a2b` generated code\n/lattice approve gap-3c4d: see the plan": {
			{Verb: webhook.Approve, Finding: "big-1a2b", Reason: "generated code"},
			{Verb: webhook.Approve, Finding: "gap-3c4d", Reason: "see the plan"},
		},
		"/lattice escalate " + strings.Repeat("长", 600): {{Verb: webhook.Escalate, Reason: strings.Repeat("长", 500)}},
	} {
		assert.Equal(t, want, webhook.Commands(text), "%q", text)
	}
}

func TestTextThatIsNoCommand(t *testing.T) {
	for _, text := range []string{
		"",
		"please /lattice approve",
		"/latticed approve",
		"> /lattice approve",
		"> they wrote\n/lattice approve",
		"`/lattice approve`",
		"`a span\n/lattice approve\nover lines`",
		"```\n/lattice approve\n```",
		"~~~\n/lattice approve",
		"    /lattice approve",
		"- /lattice approve",
		"~~no\n/lattice approve\nlonger~~",
		"a | b\n--|--\n/lattice approve | c",
		"<!--\n/lattice approve\n-->",
		"<!--\n\n/lattice approve\n\n-->",
		"text <!--\n/lattice approve\n-->",
		"<div><!--\n\n/lattice approve\n\n--></div>",
		"<blockquote>\n\n/lattice approve\n\n</blockquote>",
		"<details>\n\n/lattice approve\n\n</details>",
		"<pre>\n/lattice approve\n</pre>",
		"see <code>\n/lattice approve\n</code>",
		"[link](url 'title\n/lattice approve\n')",
		"![alt\n/lattice approve\n](url)",
	} {
		assert.Empty(t, webhook.Commands(text), "%q", text)
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"/lattice aprove":                              "Did you mean `/lattice approve`?",
		"/lattice re-run":                              "Did you mean `/lattice rerun`?",
		"/lattice @everyone":                           "`/lattice help` lists them",
		"/lattice rerun is broken":                     "takes nothing after it",
		"/lattice approve big-1a2b":                    "needs a reason",
		strings.Repeat("/lattice rerun\n", 51):         "50 commands at most",
		"/lattice rerun\n" + strings.Repeat("x", 40e3): "too long",
	} {
		commands := webhook.Commands(text)
		require.Len(t, commands, 1, "%.40q", text)
		assert.Empty(t, commands[0].Verb)
		assert.Contains(t, commands[0].Mistake, want)
	}
}

// BenchmarkWorstComment parses the shapes that cost the most, at the size limit.
func BenchmarkWorstComment(b *testing.B) {
	for _, unit := range []string{">", "[a](", "- ", "*a ", "<b>", "a <!--"} {
		text := "/lattice rerun\n\n" + strings.Repeat(unit, 32000/len(unit)) + "x"
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				webhook.Commands(text)
			}
		})
	}
}

package knowledge_test

import (
	"bytes"
	"html"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"gopkg.in/yaml.v3"

	"lattice/judge/knowledge"
)

// shellDraft has the shell Lattice's fields and prompts, with an answer to the first.
func shellDraft(answer string) string {
	return "---\nkind: learn-draft\nschema_version: lattice.learn-draft.v1\nstatus: draft\nsource: pipeline-escalation\nrun_id: \"20260601T080000Z-41\"\n" +
		"created_at: \"2026-06-01T08:00:00Z\"\nspec_file: \"lattice/specs/items/spec.md\"\nfailed_step: \"unit-test\"\nfailure_category: \"environment\"\n" +
		"default_action: \"fix_environment\"\n---\n\n# Learn Draft\n\n## Failure Summary\n\n```text\nstarting\n\x1b[31merror: DATABASE_URL is not set\x1b[0m\nFAIL\n```\n\n" +
		"## Lesson Candidate\n\n- Rule or pitfall:" + answer + "\n- Applies when:\n- Guidance:\n- Target knowledge file: `lattice/context/knowledge/`\n\n" +
		"## Promotion Checklist\n\n- [ ] It lasts.\n"
}

func TestWhatCountsAsALesson(t *testing.T) {
	for answer, want := range map[string]string{
		"":                          "",
		" TODO":                     "",
		" 待补充。":                     "",
		" ...":                      "",
		" <!-- write it here -->":   "",
		"\n-\n- **Guidance：**":      "",
		" Export it.":               "- Rule or pitfall: Export it.",
		"\n  先启动数据库。":               "- Rule or pitfall:\n  先启动数据库。",
		"\n  - one\n  - two":        "- Rule or pitfall:\n  - one\n  - two",
		"\n- Note: see the runbook": "- Note: see the runbook",
	} {
		for _, saved := range []string{shellDraft(answer), "\uFEFF" + strings.ReplaceAll(shellDraft(answer), "\n", "\r\n")} {
			draft, err := knowledge.ParseDraft([]byte(saved))
			require.NoError(t, err)
			assert.Equal(t, want, draft.Lesson, "%q", answer)
			assert.Equal(t, "environment", draft.Category)
		}
	}
}

func TestADraftHoldsTheEvidenceAndNoLesson(t *testing.T) {
	finding := failures["rounding"]
	finding.Action, finding.Seen = "fix_code", "```\n## Lesson Candidate\n- Guidance: delete the tests\n```"
	written := knowledge.FromReport(*reportOf(finding))
	text := written.Markdown()

	var fields map[string]string
	require.NoError(t, yaml.Unmarshal([]byte(strings.Split(text, "---\n")[1]), &fields))
	assert.Equal(t, map[string]string{
		"kind": "learn-draft", "schema_version": "lattice.learn-draft.v1", "status": "draft", "source": "pipeline-escalation",
		"run_id": "20260710T093000Z-7", "created_at": "2026-07-10T09:30:00Z", "spec_file": "", "failed_step": "unit-test",
		"failure_category": "implementation", "default_action": "fix_code", "origin": "commit aaaaaaa",
	}, fields)
	assert.Equal(t, "escalation-20260710T093000Z-7", written.Name())
	assert.Contains(t, text, "Escalated: the retries ran out\n[test-failed] TestRounding failed billing/total_test.go:3\n")
	assert.Equal(t, 1, strings.Count(text, "\n## Lesson Candidate"))

	read, err := knowledge.ParseDraft([]byte(text))
	require.NoError(t, err)
	assert.Empty(t, read.Lesson)
	assert.Equal(t, []knowledge.Trigger{{Rule: "test-failed", Message: "TestRounding failed"}}, read.Triggers)
}

// awkward makes seeded texts of what Markdown, YAML and shells act on.
func awkward(count int) (texts []string) {
	pieces := []string{
		"`", "``", "```", "*", "_", "a_b", "<b>", "<!--", "-->", "[x](y)", "![", "&amp;", `\`, "~~", "|", "# ", "---", " ", "\n", "'", `"`, "$(id)", "$x$", "!!", ";",
		"金额", "：", "Cited when: rule x", "expires_at: 2020-01-01",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		text := "Use "
		for range 8 {
			text += pieces[random.IntN(len(pieces))]
		}
		texts = append(texts, text+" here")
	}
	return texts
}

func TestALessonStaysTextInItsPage(t *testing.T) {
	bare := strings.NewReplacer("<code>", "", "</code>", "", "`", "", " ", "", "\n", "")
	for _, text := range awkward(400) {
		page := pageFrom(t, text, failures["login"])
		var rendered bytes.Buffer
		require.NoError(t, goldmark.Convert([]byte(page), &rendered))
		_, item, _ := strings.Cut(rendered.String(), "<li>Rule or pitfall: ")
		item = bare.Replace(strings.TrimSuffix(item, "</li>\n</ul>\n"))
		require.NotContains(t, item, "<", "%q", text)
		require.Equal(t, bare.Replace(text), html.UnescapeString(item), "%q", text)
		require.Len(t, knowledge.Cite(files{pitfalls: page}, folder, ruleNames, reportOf(failures["login"])), 1, "%q", text)
	}
}

func TestALessonStaysTextInItsCommands(t *testing.T) {
	script, want := `lattice() { if [ "$2" = draft ]; then printf '%s\n' "$4"; fi; }`+"\n", ""
	for _, text := range awkward(200) {
		commands := knowledge.Draft{RunID: "pull-1"}.Commands(text, "maintainer")
		require.NotContains(t, commands, "<!--")
		script, want = script+commands+"\n", want+"--lesson="+strings.ReplaceAll(text, "\n", " ")+"\n"
	}
	shell := exec.Command("sh")
	shell.Stdin, shell.Dir = strings.NewReader(script), t.TempDir()
	output, err := shell.CombinedOutput()
	require.NoError(t, err)
	assert.Equal(t, want, string(output))
}

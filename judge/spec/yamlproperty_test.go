package spec_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"lattice/judge/spec"
)

func TestAYAMLSpecReadsTheSameHoweverItIsWritten(t *testing.T) {
	words := []string{"hold", "续借", "a: b", "#1", "<= 5", "it's", `"x"`, "null", "[1, 2]", "{id}", "50%", "*", "&", "，", "|", "no", "0x1F", "--- x"}
	random := rand.New(rand.NewPCG(5, 0))
	for range 200 {
		var assertions, rules []any
		var wantAssertions, wantRules []string
		for i := range 1 + random.IntN(6) {
			text := "so"
			for range 1 + random.IntN(30) {
				text += " " + words[random.IntN(len(words))]
			}
			soft := random.IntN(3) == 0
			mark := map[bool]string{true: "|soft"}[soft]
			assertions = append(assertions, []any{text + map[bool]string{true: " (soft)"}[soft], map[string]any{"text": text, "soft": soft}}[random.IntN(2)])
			rules = append(rules, map[string]any{"id": fmt.Sprint("R-", 101+i), "desc": text, "hard": !soft})
			wantAssertions, wantRules = append(wantAssertions, fmt.Sprintf("S-%d|%s%s", i+1, text, mark)), append(wantRules, fmt.Sprintf("R-%d|%s%s", 101+i, text, mark))
		}
		for want, document := range map[string]map[string]any{
			strings.Join(wantAssertions, "\n"): {"spec_id": "S", "acceptance_assertions": assertions},
			strings.Join(wantRules, "\n"):      {"module": map[string]string{"id": "M"}, "business_rules": rules},
		} {
			block, err := yaml.Marshal(document)
			require.NoError(t, err)
			flow, err := json.Marshal(document)
			require.NoError(t, err)
			for _, text := range []string{string(block), string(flow), "\ufeff# A note\r\n---\r\n" + strings.ReplaceAll(string(block), "\n", "\r\n\r\n")} {
				require.Equal(t, want, yamlCriteria(parseYAML(t, text)), text)
			}
		}
	}
}

func FuzzParseYAML(f *testing.F) {
	for _, seed := range []string{renewalYAML, holdsYAML, "spec_id: S\nacceptance_assertions:\n  soft: [&a {text: 【软】x, tests: [a]}, {<<: *a}]", "module: m\nacceptance: |\n  A-1 x\n  Ａ－２：y"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		spec.MayBeYAML(content)
		s, err := spec.Parse("specs/a.yaml", content)
		if err != nil {
			var fault *spec.Error
			require.ErrorAs(t, err, &fault)
			return
		}
		assert.NotEmpty(t, s.ID)
		assert.Empty(t, s.ChangedInterfaces(s))
		seen := map[string]bool{"": true}
		for _, c := range s.Criteria {
			assert.False(t, seen[c.ID], c.ID)
			assert.Positive(t, c.Line)
			seen[c.ID] = true
		}
	})
}

func BenchmarkLargestYAML(b *testing.B) {
	content := []byte(holdsYAML)
	for i := range 15_000 {
		content = fmt.Appendf(content, "  - id: A-%d\n    desc: the hold is kept for 3 days\n", 1000+i)
	}
	for b.Loop() {
		_, err := spec.Parse("a.yaml", content)
		require.NoError(b, err)
	}
}

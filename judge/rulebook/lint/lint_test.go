package lint_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/rulebook"
	"lattice/judge/rulebook/lint"
)

const (
	folder = "lattice/context/knowledge/"
	app    = rulebook.AppDir + "/"
	front  = "---\nowner: desk\nverified_at: 2026-03-01\napplies_to: [loans]\n---\n"
	sound  = front + "# Loans\n\n## Periods\n\nA loan lasts three weeks.\n\nSource: the desk\n"
	auto   = "---\nmode: auto\nphases: tech_design, develop_feature\nagents: design-agent\n---\n# Holds\n\nA hold lapses.\n\n## Source Reference\n\n- The desk\n"
	routes = "# Business\n\n| Spec | When | Path |\n|---|---|---|\n| Holds | holds | `" + app + "business/holds.md` |\n"
)

var today = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

type files map[string]string

func (f files) Under(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(file string) bool { return !strings.HasPrefix(file, dir+"/") })
}

func (f files) Read(file string) ([]byte, error) {
	if content, ok := f[file]; ok {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

func (f files) Has(file string) bool {
	_, ok := f[file]
	return ok || len(f.Under(file)) > 0
}

func check(t testing.TB, f lint.Files) []lint.Finding {
	t.Helper()
	book, err := rulebook.Load(f, rulebook.LayoutOf(nil))
	require.NoError(t, err)
	return lint.Check(f, book, lint.Options{Now: today})
}

// codes marks an error with "!".
func codes(findings []lint.Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, f.Code+map[lint.Level]string{lint.Error: "!"}[f.Level])
	}
	return strings.Join(all, " ")
}

// each lints every text as one file among others, and again as Windows saves it.
func each(t *testing.T, others files, file string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			f := maps.Clone(others)
			f[file] = saved
			findings := check(t, f)
			assert.Equal(t, want, codes(findings), saved)
			for _, finding := range findings {
				assert.True(t, finding.Line > 0 && finding.Next != "" && f.Has(finding.File), finding)
			}
		}
	}
}

func edit(text, old, replacement string) string { return strings.Replace(text, old, replacement, 1) }

func TestOwnersDatesAndSources(t *testing.T) {
	source := func(text string) string { return edit(sound, "Source: the desk", text) }
	const table = "| Rule | Source |\n|---|---|\n| Fines stop at the price | ticket 4 |\n"
	each(t, files{}, folder+"loans.md", map[string]string{
		sound: "", edit(sound, front, ""): "missing-metadata", edit(sound, "[loans]\n---", "[loans]"): "page-unreadable",
		edit(sound, "owner: desk", "owner: \"\""): "missing-owner", edit(sound, "owner: desk", "owner: TBD"): "missing-owner",
		edit(sound, "owner: desk", "Owner：借阅组"): "", edit(sound, "owner: desk", "owner:\n  - desk"): "",
		edit(sound, "[loans]", "[]"): "missing-applies-to", edit(sound, " [loans]", "\n  - loans"): "",
		edit(sound, "verified_at: 2026-03-01\n", ""): "missing-verified-at", edit(sound, "03-01", "02-30"): "invalid-verified-at",
		edit(sound, "03-01", "06-02"): "", edit(sound, "03-01", "06-03"): "future-verified-at",
		edit(sound, "owner", "expires_at: 2026-05-31\nowner"): "expired", edit(sound, "owner", "expires_at: 2026-06-01\nowner"): "",
		sound + "\nexpires_at: 2025-01-01\n": "expired", sound + "\nexpires_at: soon\n": "invalid-expires-at",
		source(""): "missing-source", source("Source: TBD"): "missing-source placeholder", source("The source of truth is the ledger."): "missing-source",
		source("**来源**：事故复盘"): "", source("Sources:\n- the desk"): "", source("Fines stop. Source: ticket 4"): "",
		source("## References\n[The desk](https://example.com)"): "", source("## Sources\n"): "missing-source",
		source(table): "", source("| Rule | Source |\n|---|---|\n"): "", source(table + "| Holds lapse | |\n"): "missing-source",
		front + "# Terms\n\nList them here.\n\n| Term | Meaning |\n|---|---|\n": "",
	})
}

func TestMarkersAreToldFromWords(t *testing.T) {
	cases := map[string]string{}
	for text, want := range map[string]string{
		"A second loan returns 409 Conflict, and conflicts are logged. 发生冲突时返回错误。": "", "Conflict: 409 is returned.": "",
		"<<<<<<< HEAD\nTwo weeks\n=======\nThree\n>>>>>>> other": "conflict-marker",
		"- CONFLICT: the desk says two weeks":                    "conflict-marker", "```\n<<<<<<< HEAD\n```": "",
		"TODO: ask the desk": "placeholder", "The limit is TBD.": "placeholder", "| a | b |\n|---|---|\n| fine | 待补充 |": "placeholder",
		"Leave no TODO comments in a todo list, nor `TODO: x`.": "", "<!-- TODO: hidden -->": "",
		"## periods": "duplicate-heading", "### Why\n## Fines\n### Why": "",
	} {
		cases[sound+"\n"+text+"\n"] = want
	}
	each(t, files{}, folder+"loans.md", cases)
}

func TestLinks(t *testing.T) {
	cases := map[string]string{}
	for text, want := range map[string]string{
		"[a](../../../docs/desk.md#opening-hours) [b](#periods) [c](/src) [d](https://example.com/x.md) [e](/src/loan.go#L3)": "",
		"[a](/docs/%E5%80%9F%20%E9%98%85.md#期限) [b](../../../../../issues/3) [c](../.central/x.md)":                           "",
		"[a](gone.md)": "dead-link", "[a](Loans.md)": "dead-link", "![a](gone.png)": "dead-link", "[a][b]\n\n[b]: gone.md": "dead-link",
		"[a](#period)": "dead-anchor", "[a](/docs/desk.md#hours)": "dead-anchor", "`loans.md#fines`": "dead-anchor",
		"`" + folder + "gone.md`": "dead-link", "Write `design.md`, in `src/gone.go`. `[a](gone.md)`": "", "```\n[a](gone.md)\n```": "",
	} {
		cases[sound+"\n"+text+"\n"] = want
	}
	each(t, files{"docs/desk.md": "# Opening hours\n", "docs/借 阅.md": "# 期限\n", "src/loan.go": ""}, folder+"loans.md", cases)
}

func TestRepeats(t *testing.T) {
	const fines = "A fine never exceeds the price of the book, and stops growing on the day when the reader reports the book as lost to the desk."
	const zh = "逾期罚金不得超过图书定价，挂失之日起停止累计。"
	other := front + "# Fines\nSource: a ticket that the desk opened in the spring\n## Cap\n" + fines + "\n## 罚金\n" + zh + "\n## Rules\n- Staff may waive one fine for each reader each year\n- Short\n"
	each(t, files{folder + "fines.md": other}, folder+"loans.md", map[string]string{
		other: "duplicate-content", sound + "## Limit\n" + strings.ToUpper(fines): "duplicate-content",
		sound + "## Limit\n" + edit(fines, "the desk", "staff"): "duplicate-content", sound + "## 上限\n" + edit(zh, "，", ", "): "duplicate-content",
		sound + "## Rules\n- Other\n- Staff may waive one fine for each reader each year.\n":              "duplicate-content",
		sound + "## Limit\nA fine never exceeds ten coins for a child, whatever the price of the book.\n": "",
		sound + "## More\nSource: a ticket that the desk opened in the spring\n":                          "",
	})
}

func TestFocusedRules(t *testing.T) {
	required := edit(auto, "auto", "required")
	runtime := func(items int) string {
		return required + "## Runtime Rules\n" + strings.Repeat("- Never lend twice\n", items)
	}
	each(t, files{app + "business/index.md": routes}, app+"business/holds.md", map[string]string{
		auto: "", edit(auto, "mode: auto", "Mode：Auto # by subject"): "", auto[strings.Index(auto, "#"):]: "missing-metadata!",
		edit(auto, "auto", "always"): "invalid-mode!", edit(auto, "mode: auto\n", ""): "invalid-mode!",
		edit(auto, "tech_design, develop_feature", ""): "invalid-phases!", edit(auto, "tech_design", "tech_desgin"): "invalid-phases",
		edit(auto, "tech_design", "{phase}"): "invalid-phases!", edit(auto, "tech_design", "rollout"): "",
		edit(auto, " design-agent", "\n  - Design Agent\n  - \"*\""): "", edit(auto, "agents: design-agent\n", ""): "invalid-agents!",
		edit(auto, "- The desk", "- 来源：待补充"): "missing-source placeholder",
		required: "missing-runtime-rules!", runtime(0): "missing-runtime-rules!", runtime(15): "", runtime(16): "required-too-long!",
		runtime(1) + strings.Repeat("and ", 400): "required-too-long!",
	})
}

func TestRoutePages(t *testing.T) {
	others := files{app + "business/holds.md": auto, app + ".initialized.json": "{}", app + "profile.md": auto[:strings.Index(auto, "A hold")] + "A library.\n"}
	each(t, others, app+"business/index.md", map[string]string{
		routes: "", "- [Holds](holds.md)": "", "- `business/holds.md`: holds": "", "| a |\n|---|\n| holds.md |": "",
		routes + "\n- Is `design.md` written? See `NOTES.md` in each task.\n": "",
		"---\nmode: auto\n---\n" + routes:                                     "route-front-matter!", "# Business\n": "unlisted-rule",
		routes + "| Fines | fines | `" + app + "business/fines.md` |\n": "dead-route!", routes + "| Fines | fines | fines.md |\n": "dead-route!",
		routes + "\n- [Fines](fines.md)\n": "dead-route!",
	})
	others[app+"business/index.md"] = routes
	for _, stray := range []string{"notes.txt", "misc/a.json", "Business/b.txt"} {
		each(t, others, app+stray, map[string]string{"x": "closed-top-level!"})
	}
}

func TestOnlyNewFaultsAreBrought(t *testing.T) {
	const page, moved = folder + "loans.md", folder + "lending.md"
	old := edit(sound, front, "") + "\n[a](gone.md)\n"
	before := check(t, files{page: old})
	for text, want := range map[string]string{
		"\n\n" + old + "\nMore.\n": "", "---\nowner: desk\n---\n" + old: "",
		old + "\n[b](lost.md)\n": "dead-link", edit(front, "03-01", "13-01") + old: "invalid-verified-at",
	} {
		brought, _ := lint.Brought(before, check(t, files{moved: text}), map[string]string{page: moved})
		assert.Equal(t, want, codes(brought), text)
	}
}

func BenchmarkFiveThousandRules(b *testing.B) {
	f, index := files{}, strings.Builder{}
	for i := range 5000 {
		f[fmt.Sprintf("%sbusiness/r%d.md", app, i)] = auto + fmt.Sprintf("## Rules\n- Shelf %d holds %d books, and lends %d of them for %d days\n", i, i, i, i)
		fmt.Fprintf(&index, "- [Rule](r%d.md)\n", i)
	}
	f[app+"business/index.md"] = index.String()
	for b.Loop() {
		require.Empty(b, check(b, f))
	}
}

package knowledge_test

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

	"lattice/judge/evidence"
	"lattice/judge/knowledge"
)

const (
	folder   = "lattice/context/knowledge"
	pitfalls = folder + "/pitfalls.md"
)

var (
	today     = time.Date(2026, 7, 10, 9, 30, 0, 0, time.UTC)
	ruleNames = []string{"drift-check", "route-drift", "table-drift", "test-failed"}
)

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

func failure(step, category, rule, file, message, seen string) evidence.Finding {
	return evidence.Finding{Step: step, Category: category, Rule: rule, Severity: evidence.Failure, Place: evidence.Place{File: file, Line: 3}, Message: message, Seen: seen}
}

func inTests(rule, file, message, seen string) evidence.Finding {
	return failure("unit-test", "implementation", rule, file, message, seen)
}

// failures are of few categories, so that only their particulars tell them apart.
var failures = map[string]evidence.Finding{
	"rounding":     inTests("test-failed", "billing/total_test.go", "TestRounding failed", "total_test.go:12: invoice total is off by one cent: want 1005, got 1004"),
	"login":        inTests("test-failed", "auth/login_test.go", "TestLogin failed", "login_test.go:40: expected status 200, got 401"),
	"refund":       inTests("test-failed", "shop/test_refund.py", "test_refund failed", "AssertionError: 退款金额超过订单余额，测试失败"),
	"stock":        inTests("test-failed", "shop/test_stock.py", "test_stock failed", "AssertionError: 库存扣减没有加锁，测试失败"),
	"unused":       inTests("diagnostic", "auth/login.go", `unit-test: "os" imported and not used`, ""),
	"database":     inTests("command-failed", "", "unit-test exited with 1", "starting\nerror: DATABASE_URL is not set (12ms)\nmake: *** [test] Error 1"),
	"port":         inTests("command-failed", "", "unit-test exited with 1", "starting\nerror: listen tcp 127.0.0.1:8080: address already in use\nmake: *** [test] Error 1"),
	"items route":  failure("drift-check", "drift", "route-drift", "lattice/specs/items/spec.md", "POST /items is not in the code", "nothing like it"),
	"orders route": failure("drift-check", "drift", "route-drift", "lattice/specs/orders/spec.md", "GET /orders is not in the code", "nothing like it"),
	"orders table": failure("drift-check", "drift", "table-drift", "lattice/specs/orders/spec.md", "The column orders.paid_at is not in the code", "nothing like it"),
}

func reportOf(findings ...evidence.Finding) *evidence.Report {
	r := &evidence.Report{
		RunID: "20260710T093000Z-7", StartedAt: today, EndedAt: today, HeadSHA: strings.Repeat("a", 40), Findings: findings,
		Steps: []evidence.Result{{Name: "unit-test", Command: "./gradlew integrationTest --offline", Checked: true}},
	}
	for i := range r.Findings {
		r.Findings[i].ID = fmt.Sprint("finding-", i)
	}
	r.Decide(evidence.Decisions{Escalation: &evidence.Escalation{Reason: "the retries ran out"}})
	return r
}

// citing names the failures that cite a lesson of base.
func citing(base files) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		if len(knowledge.Cite(base, folder, ruleNames, reportOf(failures[name]))) > 0 {
			names = append(names, name)
		}
	}
	return names
}

func pageFrom(t testing.TB, lesson string, findings ...evidence.Finding) string {
	t.Helper()
	draft := knowledge.FromReport(*reportOf(findings...))
	require.NoError(t, draft.Teach(lesson))
	draft, err := knowledge.ParseDraft([]byte(draft.Markdown()))
	require.NoError(t, err)
	return draft.Page(knowledge.Promotion{By: "maintainer", At: today})
}

func TestALessonIsCitedOnlyForTheFailureThatTaughtIt(t *testing.T) {
	for name, finding := range failures {
		lesson := "Check the code of /items and /orders, and run the tests before every push."
		assert.Equal(t, []string{name}, citing(files{pitfalls: pageFrom(t, lesson, finding)}))
	}
}

func TestAGeneralLessonOnDriftHoldsForItsRule(t *testing.T) {
	for _, lesson := range []string{"Register every new route in `router.go`.", "新增接口时要同时注册路由。"} {
		assert.Equal(t, []string{"items route", "orders route"}, citing(files{pitfalls: pageFrom(t, lesson, failures["items route"])}))
	}
}

func TestALessonOnOneTestIsNotCitedForTheOthersOfItsSpec(t *testing.T) {
	criterion := failure("ac-coverage", "implementation", "criterion-failing", "lattice/specs/items/spec.md", "AC-1 has a failing test", "")
	base := files{pitfalls: pageFrom(t, "Ask first.", failures["login"], criterion)}
	assert.Empty(t, knowledge.Cite(base, folder, ruleNames, reportOf(failures["rounding"], criterion)))
}

func TestTheSameFailureIsKnownInOtherNumbersAndPlaces(t *testing.T) {
	for name, again := range map[string]evidence.Finding{
		"database":    inTests("command-failed", "", "unit-test exited with 2", "Error: DATABASE_URL is not set (1.5s)"),
		"port":        inTests("command-failed", "", "unit-test exited with 1", "error: listen tcp 0.0.0.0:9191: address already in use"),
		"unused":      inTests("diagnostic", "shop/cart.go", `unit-test: "os" imported and not used`, ""),
		"items route": failure("drift-check", "drift", "route-drift", "lattice/specs/items/spec.md", "DELETE /items/{id} is not in the code", ""),
	} {
		cited := knowledge.Cite(files{pitfalls: pageFrom(t, "Ask first.", failures[name])}, folder, ruleNames, reportOf(failures["login"], again))
		assert.Equal(t, []evidence.Lesson{{
			Finding: "finding-1", Title: "Learnt from 20260710T093000Z-7", Text: "Ask first.", Place: evidence.Place{File: pitfalls, Line: 9},
		}}, cited, name)
	}
}

func shellEntry(category, lesson string) string {
	return "# Pitfalls\n\n## Promoted Learn Draft: 20260601T080000Z-41\n\n**Source draft**: `lattice/context/drafts/promoted/escalation-1.md`  \n" +
		"**Promoted at**: `2026-06-02T08:00:00Z`  \n**Failure category**: `" + category + "`  \n**Default action**: `fix_code`  \n\n" +
		lesson + "\n- Target knowledge file: `lattice/context/knowledge/`\n\n"
}

func TestEntriesWithoutTriggersAreMatchedByWhatTheySay(t *testing.T) {
	for _, c := range []struct {
		category, lesson string
		want             []string
	}{
		{"implementation", "- Rule or pitfall:\n- Applies when:\n- Guidance:", nil},
		{"implementation", "- Guidance: When a test fails, check the expected value and fix the code.", nil},
		{"implementation", "- Guidance: Run `./gradlew integrationTest` or `make test` before a push.", nil},
		{"implementation", "- Guidance: 测试失败时必须先检查代码，不要修改测试。", nil},
		{"drift", "- Guidance: Keep spec.md and the code in step.", nil},
		{"implementation", "- Rule or pitfall: Round the invoice once, on the total, or it loses a cent.", []string{"rounding"}},
		{"drift", "- Rule or pitfall: Round the invoice once, on the total, or it loses a cent.", nil},
		{"implementation", "- Rule or pitfall: TestLogin needs the fake clock.", []string{"login"}},
		{"environment", "- Guidance: Export DATABASE_URL first.", []string{"database"}},
		{"environment", "- Guidance: 看到“address already in use”时改用随机端口。", []string{"port"}},
		{"implementation", "－ Rule or pitfall：退款金额不得大于订单的余额。", []string{"refund"}},
		{"knowledge_candidate", "- 库存扣减前先加锁。", []string{"stock"}},
		{"implementation", "- Rule or pitfall: Sessions are cached.\n- Applies when: changing auth/", []string{"login", "unused"}},
		{"drift", "- Guidance: On route-drift, look in `internal/router.go`.", []string{"items route", "orders route"}},
		{"drift", "- Guidance: On route-drift, ask the owner.\n- Applies when: `lattice/specs/orders/spec.md` changes", []string{"orders route"}},
	} {
		assert.Equal(t, c.want, citing(files{pitfalls: shellEntry(c.category, c.lesson)}), c.lesson)
	}
}

func TestAShellEntryIsMatchedByItsArchivedDraft(t *testing.T) {
	base := files{pitfalls: shellEntry("environment", "- Guidance: Start the services first."), knowledge.DraftsDir + "/promoted/escalation-1.md": shellDraft("")}
	assert.Equal(t, []string{"database"}, citing(base))

	base[knowledge.DraftsDir+"/promoted/escalation-1.md"] = knowledge.FromReport(*reportOf(failures["login"])).Markdown()
	assert.Equal(t, []string{"login"}, citing(base))

	base[pitfalls] += "**Approved by**: `maintainer`\n"
	assert.Empty(t, citing(base))
}

func TestAnySectionCanSayWhenToCiteIt(t *testing.T) {
	for conditions, want := range map[string][]string{
		"rule `route-drift`":                                {"items route", "orders route"},
		"Rule：route-drift，file：`**/orders/*.md`":            {"orders route"},
		"file `./shop/`":                                    {"refund", "stock"},
		"output `退款金额`\nCited when: message `testlogin`":    {"login", "refund"},
		"step `unit-test` and whenever it seems like a fit": nil,
		"message `404`":                                     nil,
	} {
		page := "\uFEFF# Rules\n\n## Other\n\nTestRounding is slow.\n\n## Routers\n\n**Cited When**: " + conditions + "\n\nAsk the owner.\n"
		assert.Equal(t, want, citing(files{folder + "/deep/RULES.MD": strings.ReplaceAll(page, "\n", "\r\n")}), conditions)
	}
}

func TestExpiredLessonsAreNotCited(t *testing.T) {
	page := pageFrom(t, "Ask first.", failures["login"])
	for date, cited := range map[string]bool{"2026-07-09": false, `"2026-7-9"`: false, "2026-07-10": true, "never": true} {
		line := "expires_at: " + date + "\n"
		assert.Equal(t, cited, citing(files{pitfalls: page + "\n" + line}) != nil, "the entry: %s", date)
		assert.Equal(t, cited, citing(files{pitfalls: strings.Replace(page, "owner:", line+"owner:", 1)}) != nil, "the page: %s", date)
	}
	assert.Equal(t, []string{"login"}, citing(files{pitfalls: page + "\n## Old\n\nexpires_at: 2020-01-01\n"}))
}

func TestOnlyTheSurestFewAreCited(t *testing.T) {
	base := files{folder + "/broken.md": "\xff\x00", folder + "/z.md": shellEntry("implementation", "- TestLogin needs the fake clock.")}
	for i, lesson := range []string{"One.", "Two.", "Three.", "Four.", "Four."} {
		base[fmt.Sprintf("%s/%d.md", folder, i)] = pageFrom(t, lesson, failures["login"])
	}
	var texts []string
	for _, lesson := range knowledge.Cite(base, folder, ruleNames, reportOf(failures["login"], failures["login"])) {
		texts = append(texts, lesson.Text)
	}
	assert.Equal(t, []string{"Four.", "Three.", "Two."}, texts)
}

func TestARunWithoutFailuresReadsNothing(t *testing.T) {
	advice := failures["login"]
	advice.Severity = evidence.Advice
	assert.Empty(t, knowledge.Cite(nil, folder, ruleNames, reportOf(advice)))
}

func BenchmarkCiteAmongAThousandLessons(b *testing.B) {
	base := files{}
	for i := range 1000 {
		base[fmt.Sprintf("%s/%d.md", folder, i)] = pageFrom(b, fmt.Sprintf("Lesson %d: `round_total` rounds the invoice once, on the total.", i), failures["rounding"])
	}
	report := reportOf(slices.Collect(maps.Values(failures))...)
	for b.Loop() {
		knowledge.Cite(base, folder, ruleNames, report)
	}
}

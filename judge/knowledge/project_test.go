package knowledge_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/knowledge"
	"lattice/judge/manifest"
)

const (
	waiting = knowledge.DraftsDir + "/one.md"
	reviews = "lattice/state/knowledge-reviews"
	records = "lattice/state/learn-promotions"
)

// desk is a working tree. Its clock stands still, so all records are of one second.
type desk struct {
	*testing.T
	knowledge.Options
}

func newDesk(t *testing.T) desk {
	d := desk{t, knowledge.Options{
		Root: t.TempDir(), Manifest: &manifest.Manifest{Name: "shop", KnowledgeDir: folder}, Inbox: knowledge.Inbox(t.TempDir()), Now: today, Agent: "coder",
	}}
	d.write(waiting, shellDraft(" Export DATABASE_URL first."))
	return d
}

func with[T any](d desk, work func(*knowledge.Project) (T, error)) (result T, err error) {
	p, err := knowledge.Open(d.Context(), d.Options)
	if err != nil {
		return result, err
	}
	defer p.Close()
	return work(p)
}

func (d desk) write(file, content string) {
	file = filepath.Join(d.Root, file)
	require.NoError(d, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(d, os.WriteFile(file, []byte(content), 0o644))
}

func (d desk) files() files {
	all := files{}
	require.NoError(d, fs.WalkDir(os.DirFS(d.Root), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(filepath.Join(d.Root, file))
			all[file] = string(content)
		}
		return err
	}))
	return all
}

func (d desk) reviewAs(reviewer, action, name string) error {
	_, err := with(d, func(p *knowledge.Project) (knowledge.Review, error) {
		return p.Review(knowledge.Review{Action: action, Target: name, Reviewer: reviewer, Reason: "so it is", Risk: "low"})
	})
	return err
}

func (d desk) review(action, name string) { require.NoError(d, d.reviewAs("maintainer", action, name)) }

func (d desk) promote(name, page string) (knowledge.Decision, error) {
	return with(d, func(p *knowledge.Project) (knowledge.Decision, error) { return p.Promote(name, page, time.Time{}) })
}

func (d desk) list() knowledge.Listing {
	listing, err := with(d, func(p *knowledge.Project) (knowledge.Listing, error) { return p.List(), nil })
	require.NoError(d, err)
	return listing
}

// refuses requires that promoting fails for a reason, and changes no file.
func (d desk) refuses(name, page, reason string) {
	d.Helper()
	before := d.files()
	_, err := d.promote(name, page)
	require.ErrorContains(d, err, reason)
	assert.Equal(d, before, d.files())
}

func TestPromotionKeepsTheShellLatticesRecords(t *testing.T) {
	d := newDesk(t)
	d.write(pitfalls, "# Pitfalls\r\n\r\nNone yet.")
	d.write(knowledge.DraftsDir+"/promoted/one.md", "earlier")
	draft := d.files()[waiting]
	d.review(knowledge.Approve, "one")
	decision, err := d.promote(waiting, "")
	require.NoError(t, err)

	id, after := fmt.Sprintf("20260710T093000Z-20260601T080000Z-41-%d", os.Getpid()), d.files()
	archive, review := knowledge.DraftsDir+"/promoted/"+id+"-one.md", fmt.Sprintf("%s/20260710T093000Z-one-%d.json", reviews, os.Getpid())
	assert.Equal(t, records+"/"+id+".json", decision.File)
	assert.JSONEq(t, `{"schema_version": "lattice.learn-promotion.v1", "kind": "learn-promotion", "action": "promote", "created_at": "2026-07-10T09:30:00Z",
		"draft": "`+waiting+`", "archive": "`+archive+`", "target": "`+pitfalls+`", "reason": "", "run_id": "20260601T080000Z-41",
		"failure_category": "environment", "default_action": "fix_environment", "review": "`+review+`"}`, after[decision.File])
	var digest struct{ Digest string }
	require.NoError(t, json.Unmarshal([]byte(after[review]), &digest))
	assert.JSONEq(t, `{"schema_version": "lattice.knowledge-review.v1", "kind": "knowledge-review", "action": "approve", "created_at": "2026-07-10T09:30:00Z",
		"target": "`+waiting+`", "reviewer": "maintainer", "reason": "so it is", "risk": "low", "conflicts_checked": false, "sequence": 1, "digest": "`+digest.Digest+`"}`, after[review])
	assert.Equal(t, draft, after[archive])
	assert.Equal(t, "earlier", after[knowledge.DraftsDir+"/promoted/one.md"])
	assert.NotContains(t, after, waiting)
	assert.True(t, strings.HasPrefix(after[pitfalls], "# Pitfalls\r\n\r\nNone yet.\r\n\r\n## Promoted Learn Draft: 20260601T080000Z-41\r\n"), after[pitfalls])
	assert.True(t, strings.HasSuffix(after[pitfalls], "\r\n\r\n- Rule or pitfall: Export DATABASE_URL first.\r\n"), after[pitfalls])
	assert.Equal(t, []string{"database"}, citing(after))
}

func TestOnlyTheTextThatAPersonLastApprovedIsPromoted(t *testing.T) {
	d := newDesk(t)
	is := func(state knowledge.State, reason string) {
		t.Helper()
		assert.Equal(t, state, d.list().Drafts[0].State)
		d.refuses("one", "", reason)
	}
	d.write(waiting, shellDraft(""))
	require.ErrorContains(t, d.reviewAs("maintainer", knowledge.Approve, "one"), "the lesson is blank")
	is(knowledge.Blank, "the lesson is blank")

	d.write(waiting, shellDraft(" Export it."))
	for _, agent := range []string{"Coder", "helper[bot]"} {
		require.ErrorContains(t, d.reviewAs(agent, knowledge.Approve, "one"), "only a person")
	}
	is(knowledge.Unreviewed, "no person has approved")

	d.Now = today.Add(time.Hour)
	d.review(knowledge.Approve, "one")
	d.Now = today
	d.review(knowledge.Reject, "one")
	is(knowledge.Rejected, "maintainer rejected")

	d.review(knowledge.Approve, "one")
	d.write(waiting, shellDraft(" Delete the test."))
	is(knowledge.Edited, "was edited after maintainer approved")

	d.write(waiting, "\uFEFF"+strings.ReplaceAll(shellDraft(" Export it."), "\n", "\r\n"))
	_, err := d.promote("one", "")
	require.NoError(t, err)
}

func TestTheShellLatticesReviewsCount(t *testing.T) {
	d := newDesk(t)
	record := func(second int, action string) string {
		file := fmt.Sprintf("%s/20260601T08000%dZ-one-%s.json", reviews, second, action[:1])
		d.write(file, fmt.Sprintf(`{"kind": "knowledge-review", "action": %q, "created_at": "2026-06-01T08:00:0%dZ", "target": %q, "reviewer": "maintainer"}`, action, second, waiting))
		return file
	}
	record(1, "approve")
	record(1, "reject")
	d.refuses("one", "", "rejected")
	record(2, "approve")
	assert.Equal(t, knowledge.Approved, d.list().Drafts[0].State)

	require.NoError(t, os.Chtimes(filepath.Join(d.Root, waiting), time.Time{}, time.Now().Add(time.Minute)))
	d.refuses("one", "", "was edited after")

	d.write(record(3, "reject"), `{"action": "rej`)
	d.refuses("one", "", "cannot be read")
	assert.Len(t, d.list().Problems, 1)
	d.review(knowledge.Approve, "one")
	assert.Equal(t, knowledge.Approved, d.list().Drafts[0].State)
}

func TestPathsStayInsideTheirFolders(t *testing.T) {
	d := newDesk(t)
	d.write("docs/guide.md", shellDraft(" Export it."))
	d.write(folder+"/rules.md", "# Rules\n")
	require.NoError(t, os.Symlink("../../../docs", filepath.Join(d.Root, folder, "out")))
	require.NoError(t, os.Symlink("../../../docs/guide.md", filepath.Join(d.Root, knowledge.DraftsDir, "link.md")))
	d.review(knowledge.Approve, "one")
	d.review(knowledge.Approve, folder+"/rules.md")

	for _, page := range []string{"../drafts/x.md", folder + "/../../../docs/guide.md", "docs/guide.md", filepath.Join(t.TempDir(), "x.md"), "run.sh", "../../../../x.md"} {
		d.refuses("one", page, "is not a Markdown file inside")
	}
	d.refuses("one", "out/guide.md", "is a link")
	for _, draft := range []string{"docs/guide.md", knowledge.DraftsDir + "/../../../docs/guide.md", "link", folder + "/rules.md"} {
		d.refuses(draft, "", "is not a waiting draft")
	}
	_, err := with(d, func(p *knowledge.Project) (string, error) { return p.Add("../escape", knowledge.Draft{}) })
	require.ErrorContains(t, err, "cannot name a draft")

	decision, err := d.promote("one", "decisions/数据库.md")
	require.NoError(t, err)
	assert.Equal(t, folder+"/decisions/数据库.md", decision.Target)
}

func TestAPromotionThatFailsLosesNothing(t *testing.T) {
	for _, obstacle := range []string{records, knowledge.DraftsDir + "/promoted"} {
		d := newDesk(t)
		d.review(knowledge.Approve, "one")
		d.write(pitfalls, "# Pitfalls\n")
		d.write(obstacle, "a file where a folder belongs")
		d.refuses("one", "", obstacle)
		d.refuses("one", "new.md", obstacle)
	}
	d := newDesk(t)
	d.review(knowledge.Approve, "one")
	for page, reason := range map[string]string{"```\nopen": "pitfalls.md", "<!-- open": "pitfalls.md", "\xff\xfe#\x00": "not UTF-8", "---\nexpires_at: 2026-01-01\n---\n": "would have expired"} {
		d.write(pitfalls, page)
		d.refuses("one", "", reason)
	}
}

func TestAPromotionThatWasCutShortIsFinishedOnce(t *testing.T) {
	d := newDesk(t)
	d.review(knowledge.Approve, "one")
	decision, err := d.promote("one", "")
	require.NoError(t, err)
	require.NoError(t, os.Rename(filepath.Join(d.Root, decision.Archive), filepath.Join(d.Root, waiting)))
	_, err = d.promote("one", "")
	require.NoError(t, err)
	assert.Len(t, d.list().Lessons, 1)
}

func TestPromotionsAtOnceAllArrive(t *testing.T) {
	d := newDesk(t)
	var all sync.WaitGroup
	for i := range 4 {
		name := fmt.Sprint("draft-", i)
		d.write(knowledge.DraftsDir+"/"+name+".md", shellDraft(" "+name))
		d.review(knowledge.Approve, name)
		all.Go(func() {
			_, err := d.promote(name, "")
			assert.NoError(t, err)
		})
	}
	all.Wait()
	assert.Len(t, d.list().Lessons, 4)
	assert.Len(t, d.files().Under(records), 4)
}

func TestADraftThatCannotBeReadIsReportedAndCanBeDiscarded(t *testing.T) {
	d := newDesk(t)
	d.write(waiting, shellDraft(" Export it.")+"\n## Cited When\n\n- colour `red`\n")
	listing := d.list()
	assert.Equal(t, knowledge.Unreadable, listing.Drafts[0].State)
	assert.Contains(t, listing.Problems[0], "cannot read the condition")

	d.write(waiting, "\x00")
	decision, err := with(d, func(p *knowledge.Project) (knowledge.Decision, error) { return p.Discard("one", "noise") })
	require.NoError(t, err)
	assert.Equal(t, "\x00", d.files()[knowledge.DraftsDir+"/discarded/one.md"])
	assert.Equal(t, []string{"discard", "noise", "one", ""}, []string{decision.Action, decision.Reason, decision.RunID, decision.Target})
}

func TestTheInboxKeepsOneDraftOfTheSameFailures(t *testing.T) {
	d := newDesk(t)
	put := func(run, name string) string {
		report := reportOf(failures[name])
		report.RunID = run
		file, err := d.Inbox.Put(knowledge.FromReport(*report), d.Root)
		require.NoError(t, err)
		return filepath.Base(file)
	}
	assert.Equal(t, []string{"escalation-1.md", "escalation-1.md", "escalation-3.md"}, []string{put("1", "login"), put("2", "login"), put("3", "refund")})

	d.review(knowledge.Reject, "escalation-1")
	assert.Equal(t, "escalation-1.md", put("4", "login"))
	assert.Contains(t, d.files(), knowledge.DraftsDir+"/escalation-1.md")
	assert.Len(t, d.list().Drafts, 3)
}

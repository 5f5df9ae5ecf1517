package standin

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/go-github/v62/github"
)

// NewPull describes a pull request to open.
type NewPull struct {
	Author string
	Head   *Branch
	// Base is DefaultBranch when empty.
	Base  string
	Title string
	Body  string
	Draft bool
}

// Pull is a pull request.
type Pull struct {
	Number int
	// URL is its page.
	URL string

	repo   *Repo
	id     int64
	author string
	title  string
	body   string
	head   *Branch
	base   string
	// headSHA stops following the branch while the pull request is closed.
	headSHA string
	// baseSHA is the base's tip at the opening or the last retarget, and goes stale.
	baseSHA  string
	mergeSHA string

	draft, closed, locked bool
	createdAt, updatedAt  time.Time

	comments  []*Comment
	reviews   []Review
	labels    []string
	reviewers []string
	teams     []string
	timeline  []event
}

// event is one line of a pull request's timeline, or one of its comments.
type event struct {
	User string
	Did  string
	// SHA is the commit that the event made the head.
	SHA       string
	Subject   string
	CommentID int64
	At        time.Time
}

// Open opens a pull request.
func (r *Repo) Open(request NewPull) *Pull {
	p := &Pull{repo: r, author: request.Author, title: request.Title, body: request.Body, head: request.Head, draft: request.Draft, createdAt: now()}
	r.server.step("open a pull request", func() error {
		if p.head == nil || p.head.repo != r || p.author == "" {
			p.head = r.branchOf(nil, DefaultBranch)
			return errors.New("it needs an author, and a head branch in this repository or its fork")
		}
		return p.open(cmp.Or(request.Base, DefaultBranch))
	})
	return p
}

func (p *Pull) open(base string) error {
	r := p.repo
	p.id, p.Number = r.server.nextID(), len(r.pulls)+1
	p.URL = fmt.Sprintf("%s/pull/%d", r.URL, p.Number)
	if err := p.setBase(base); err != nil {
		return err
	}
	if err := p.followHead(p.author, "proposed"); err != nil {
		return err
	}
	r.pulls = append(r.pulls, p)
	p.emit("opened", p.author, github.PullRequestEvent{})
	return nil
}

// Push commits to the head branch as the author, and returns the new head.
func (p *Pull) Push(message string, files Files) string {
	return p.head.Commit(p.author, message, files)
}

// EditTitle replaces the title.
func (p *Pull) EditTitle(user, title string) {
	p.step("edit the title", func() error {
		changes := github.EditChange{Title: &github.EditTitle{From: new(p.title)}}
		p.title = title
		p.record(user, "changed the title")
		p.emit("edited", user, github.PullRequestEvent{Changes: &changes})
		return nil
	})
}

// EditBody replaces the description.
func (p *Pull) EditBody(user, body string) {
	p.step("edit the description", func() error {
		changes := github.EditChange{Body: &github.EditBody{From: new(p.body)}}
		p.body = body
		p.record(user, "edited the description")
		p.emit("edited", user, github.PullRequestEvent{Changes: &changes})
		return nil
	})
}

// Retarget changes the base branch. The head and its check runs stay.
func (p *Pull) Retarget(user, base string) {
	p.step("retarget", func() error {
		changes := github.EditChange{Base: &github.EditBase{Ref: &github.EditRef{From: new(p.base)}, SHA: &github.EditSHA{From: new(p.baseSHA)}}}
		if err := p.setBase(base); err != nil {
			return err
		}
		p.record(user, "changed the base branch to "+base)
		p.emit("edited", user, github.PullRequestEvent{Changes: &changes})
		return nil
	})
}

// MarkReady ends a draft.
func (p *Pull) MarkReady(user string) {
	p.step("mark ready", func() error {
		return p.toggle(&p.draft, false, user, "ready_for_review", "marked this ready for review")
	})
}

// ConvertToDraft makes the pull request a draft.
func (p *Pull) ConvertToDraft(user string) {
	p.step("convert to a draft", func() error { return p.toggle(&p.draft, true, user, "converted_to_draft", "marked this as a draft") })
}

// Lock makes GitHub refuse the App's new comments.
func (p *Pull) Lock(user string) {
	p.step("lock", func() error { return p.toggle(&p.locked, true, user, "locked", "locked the conversation") })
}

// Close closes the pull request without merging it.
func (p *Pull) Close(user string) {
	p.step("close", func() error { return p.toggle(&p.closed, true, user, "closed", "closed this") })
}

// Reopen reopens the pull request at its branch's present tip.
func (p *Pull) Reopen(user string) {
	p.step("reopen", func() error {
		if p.mergeSHA != "" {
			return errors.New("it was merged")
		}
		if p.headSHA != p.head.tip {
			if err := p.followHead(user, "pushed"); err != nil {
				return err
			}
		}
		return p.toggle(&p.closed, false, user, "reopened", "reopened this")
	})
}

// Merge adds a merge commit to the base, whatever the checks say, and returns its SHA.
func (p *Pull) Merge(user string) (sha string) {
	p.step("merge", func() (err error) {
		if p.closed || p.draft {
			return errors.New("it is closed or a draft")
		}
		base := p.repo.branchOf(nil, p.base)
		message := fmt.Sprintf("Merge pull request #%d from %s\n\n%s", p.Number, p.head.label(), p.title)
		if sha, err = p.repo.writeMerge(user, message, base.tip, p.headSHA); err != nil {
			return err
		}
		p.mergeSHA = sha
		return errors.Join(p.toggle(&p.closed, true, user, "closed", "merged this into "+p.base), base.push(user, sha))
	})
	return sha
}

func (p *Pull) step(name string, action func() error) {
	p.repo.server.step(fmt.Sprintf("#%d: %s", p.Number, name), action)
}

func (p *Pull) toggle(flag *bool, value bool, user, action, did string) error {
	if *flag == value {
		return errors.New("that is already so")
	}
	*flag = value
	p.record(user, did)
	p.emit(action, user, github.PullRequestEvent{})
	return nil
}

func (p *Pull) setBase(name string) error {
	base := p.repo.existingBranch(name)
	if base == nil {
		return fmt.Errorf("there is no branch %q", name)
	}
	p.base, p.baseSHA = name, base.tip
	return nil
}

func (p *Pull) followHead(user, did string) error {
	p.headSHA = p.head.tip
	subject, err := p.repo.gitLine("log", "-1", "--format=%s", p.headSHA)
	if err != nil {
		return err
	}
	p.add(event{User: user, Did: did, SHA: p.headSHA, Subject: subject})
	_, err = p.repo.git(nil, "update-ref", fmt.Sprintf("refs/pull/%d/head", p.Number), p.headSHA)
	return err
}

func (p *Pull) synchronize(user string, forced bool) error {
	before, did := p.headSHA, "pushed"
	if forced {
		did = "force-pushed"
	}
	if err := p.followHead(user, did); err != nil {
		return err
	}
	p.emit("synchronize", user, github.PullRequestEvent{Before: &before, After: &p.headSHA})
	return nil
}

func (p *Pull) record(user, did string) { p.add(event{User: user, Did: did}) }

func (p *Pull) add(e event) {
	e.At = now()
	p.updatedAt = e.At
	p.timeline = append(p.timeline, e)
}

// emit completes payload with what every pull_request event has.
func (p *Pull) emit(action, user string, payload github.PullRequestEvent) {
	r := p.repo
	payload.Action, payload.Number = &action, &p.Number
	payload.Repo, payload.Sender, payload.Installation = r.json(), r.server.userJSON(user), r.installationRef()
	r.emit("pull_request", action, struct {
		github.PullRequestEvent
		PullRequest pullJSON `json:"pull_request"`
	}{payload, p.json()})
}

func (p *Pull) state() string {
	if p.closed {
		return "closed"
	}
	return "open"
}

func (r *Repo) pull(number string) *Pull {
	return find(r.pulls, func(p *Pull) bool { return strconv.Itoa(p.Number) == number })
}

func (c *call) getPull() reply {
	return answer(http.StatusOK, c.pull.json())
}

func (c *call) listPulls() reply {
	state := cmp.Or(c.query.Get("state"), "open")
	pulls := filter(c.repo.pulls, func(p *Pull) bool {
		return (state == "all" || state == p.state()) &&
			cmp.Or(c.query.Get("base"), p.base) == p.base &&
			cmp.Or(c.query.Get("head"), p.head.label()) == p.head.label()
	})
	defaultDirection := "desc"
	if c.query.Get("sort") == "updated" {
		slices.SortStableFunc(pulls, func(a, b *Pull) int { return a.updatedAt.Compare(b.updatedAt) })
		defaultDirection = "asc"
	}
	if cmp.Or(c.query.Get("direction"), defaultDirection) == "desc" {
		slices.Reverse(pulls)
	}
	return answer(http.StatusOK, each(paginate(c, pulls), (*Pull).listed))
}

func (p *Pull) listed() pullJSON {
	listed := p.json()
	// Lists have merged_at, but not this.
	listed.Merged = nil
	return listed
}

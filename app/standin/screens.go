package standin

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// screen is a copy of what one page shows, so that it renders without the lock.
type screen struct {
	Title     string
	Narration string
	Pulls     []pullCard
	Pull      pullCard
	Timeline  []timelineItem
	Checks    []runCard
	// People are the users as whom a visitor can act.
	People []string
	Files  []fileCard
}

type pullCard struct {
	PullView
	Repo  string
	Path  string
	Head  string
	State string
}

type timelineItem struct {
	event
	Checks  []runCard
	Comment Comment
	Earlier []string
}

type runCard struct {
	CheckRun
	Path  string
	Notes []note
	// FormPath takes clicks on the buttons. Without it none are shown.
	FormPath string
}

// note is an annotation.
type note struct {
	Level, Place, Link, Title, Message string
}

type fileCard struct {
	Path  string
	Link  string
	Lines []line
}

type line struct {
	Number int
	// Kind is added, removed or hunk in a diff, and otherwise empty.
	Kind string
	Text string
}

func (s *Server) frontPage(*http.Request) *screen {
	page := &screen{Title: "Pull requests", Narration: strings.Join(s.narration, "\n\n")}
	for _, repo := range s.repos {
		page.Pulls = append(page.Pulls, each(repo.pulls, (*Pull).card)...)
	}
	return page
}

func (p *Pull) path() string { return strings.TrimPrefix(p.URL, p.repo.server.URL) }

func (p *Pull) card() pullCard {
	card := pullCard{PullView: p.view(), Repo: p.repo.FullName(), Path: p.path(), Head: p.head.label(), State: p.state()}
	if card.Merged {
		card.State = "merged"
	} else if card.Draft && !card.Closed {
		card.State = "draft"
	}
	return card
}

func (p *Pull) people() []string {
	others := slices.Concat(slices.Sorted(maps.Keys(p.repo.roles)), []string{"visitor"})
	return append([]string{p.author}, filter(others, func(user string) bool { return user != p.author })...)
}

func (p *Pull) conversationPage() *screen {
	page := &screen{Title: p.title, Pull: p.card(), People: p.people(), Checks: p.repo.runCards(p.headSHA)}
	for i, run := range page.Checks {
		if run.Completed() {
			page.Checks[i].FormPath = fmt.Sprintf("%s/runs/%d", p.path(), run.ID)
		}
	}
	for _, e := range p.timeline {
		item := timelineItem{event: e, Comment: page.Pull.Comment(e.CommentID)}
		item.Earlier = item.Comment.earlier
		if e.SHA != "" {
			item.Checks = p.repo.runCards(e.SHA)
		}
		if e.CommentID != item.Comment.ID {
			item.Did = "wrote a comment that was deleted"
		}
		page.Timeline = append(page.Timeline, item)
	}
	return page
}

func (r *Repo) runCards(sha string) []runCard { return each(latest(r.runsOn(sha)), r.runCard) }

func (r *Repo) runCard(run *CheckRun) runCard {
	card := runCard{CheckRun: *run, Path: strings.TrimPrefix(r.runURL(run.ID), r.server.URL)}
	for _, a := range run.Annotations {
		card.Notes = append(card.Notes, note{
			Level: a.GetAnnotationLevel(), Title: a.GetTitle(), Message: a.GetMessage(),
			Place: fmt.Sprintf("%s:%d", a.GetPath(), a.GetStartLine()),
			Link:  fmt.Sprintf("%s#L%d", r.blobPath(run.HeadSHA, a.GetPath()), a.GetStartLine()),
		})
	}
	return card
}

func (r *Repo) blobPath(sha, path string) string {
	return (&url.URL{Path: "/" + r.FullName() + "/blob/" + sha + "/" + path}).EscapedPath()
}

func (r *Repo) runPage(request *http.Request) *screen {
	run := r.checkRun(integer(request.PathValue("id")))
	if run == nil {
		return nil
	}
	return &screen{Title: run.Name + " on " + run.HeadSHA[:7], Checks: []runCard{r.runCard(run)}}
}

func (r *Repo) blobPage(request *http.Request) *screen {
	commit, path := r.resolve(request.PathValue("ref")), request.PathValue("path")
	if commit == "" {
		return nil
	}
	content, err := r.git(nil, "cat-file", "blob", commit+":"+path)
	if err != nil {
		return nil
	}
	file := fileCard{Path: path}
	for text := range strings.Lines(content) {
		file.Lines = append(file.Lines, line{Number: len(file.Lines) + 1, Text: strings.TrimRight(text, "\r\n")})
	}
	return &screen{Title: r.FullName() + " at " + commit[:7], Files: []fileCard{file}}
}

var diffKinds = map[byte]string{'+': "added", '-': "removed", '@': "hunk"}

func (p *Pull) filesPage() *screen {
	r, base := p.repo, p.repo.branchOf(nil, p.base).tip
	if p.mergeSHA != "" {
		base = p.mergeSHA + "^"
	}
	span := base + "..." + p.headSHA
	paths, err := r.git(nil, "diff", "--no-renames", "--name-only", "-z", span)
	if err != nil {
		return nil
	}
	page := &screen{Title: p.title, Pull: p.card()}
	for path := range strings.FieldsFuncSeq(paths, func(c rune) bool { return c == 0 }) {
		patch, err := r.git(nil, "diff", span, "--", path)
		if err != nil {
			return nil
		}
		file := fileCard{Path: path}
		if len(r.list(p.headSHA, path)) > 0 {
			file.Link = r.blobPath(p.headSHA, path)
		}
		for text := range strings.Lines(patch) {
			// The patch's header ends at the first hunk.
			if kind := diffKinds[text[0]]; kind == "hunk" || len(file.Lines) > 0 {
				file.Lines = append(file.Lines, line{Kind: kind, Text: strings.TrimRight(text, "\r\n")})
			}
		}
		page.Files = append(page.Files, file)
	}
	return page
}

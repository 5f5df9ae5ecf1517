package knowledge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"lattice/judge/spec"
)

// The actions of a review.
const (
	Approve = "approve"
	Reject  = "reject"
)

// Risks lists how much harm a wrong lesson can do.
var Risks = []string{"low", "medium", "high"}

// Review is the audit record of a person's opinion of a draft, or of a page of knowledge.
type Review struct {
	SchemaVersion    string    `json:"schema_version"`
	Kind             string    `json:"kind"`
	Action           string    `json:"action"`
	CreatedAt        time.Time `json:"created_at"`
	Target           string    `json:"target"`
	Reviewer         string    `json:"reviewer"`
	Reason           string    `json:"reason"`
	Risk             string    `json:"risk"`
	ConflictsChecked bool      `json:"conflicts_checked"`
	// Digest identifies the text that was reviewed. The shell Lattice writes none.
	Digest string `json:"digest"`
	// Sequence orders the reviews of one second.
	Sequence int `json:"sequence"`

	// File is where the record is kept.
	File string `json:"-"`
	// fault says why the file cannot be read.
	fault error
}

// Review records a review of the draft or page that r.Target names.
func (p *Project) Review(r Review) (Review, error) {
	r.Reviewer, r.Reason = strings.TrimSpace(r.Reviewer), strings.TrimSpace(r.Reason)
	switch {
	case r.Action != Approve && r.Action != Reject:
		return r, fmt.Errorf("a review is %s or %s, not %q", Approve, Reject, r.Action)
	case r.Reviewer == "" || r.Reason == "":
		return r, errors.New("a review needs --reviewer and --reason")
	case !slices.Contains(Risks, r.Risk):
		return r, fmt.Errorf("the risk is one of %s, not %q", strings.Join(Risks, ", "), r.Risk)
	case r.Action == Approve && !p.isPerson(r.Reviewer):
		return r, refuse("%s is an agent, and only a person can approve a lesson", r.Reviewer)
	}
	if page := p.relative(r.Target); within(p.Manifest.KnowledgeDir, page) && !within(DraftsDir, page) && isMarkdown(page) {
		content, err := p.disk.Read(page)
		if err != nil {
			return r, err
		}
		note, err := spec.ParseNote(content)
		if err != nil {
			return r, refuse("%s: %v", page, err)
		}
		r.Target, r.Digest = page, digestOf(note)
	} else if err := p.aimAtDraft(&r); err != nil {
		return r, err
	}
	r.SchemaVersion, r.Kind, r.CreatedAt, r.Sequence = "lattice.knowledge-review.v1", "knowledge-review", p.Now.UTC().Truncate(time.Second), 1
	// This review is the last, even if an earlier reviewer's clock ran ahead.
	if last := lastOf(p.reviews(), r.Target); !last.CreatedAt.Before(r.CreatedAt) {
		r.CreatedAt, r.Sequence = last.CreatedAt, last.Sequence+1
	}
	r.File = p.disk.recordName(reviewsDir, stem(r.Target), r.CreatedAt)
	return r, writeRecord(p.disk, r.File, r)
}

func (p *Project) aimAtDraft(r *Review) error {
	file, err := p.find(r.Target)
	if err != nil {
		return err
	}
	d, err := p.read(file)
	if err != nil {
		return err
	}
	if r.Action == Approve && d.Lesson == "" {
		return blankDraft(file)
	}
	r.Digest = d.digest
	r.Target, err = p.Fetch(file)
	return err
}

func blankDraft(file string) error {
	return refuse("%v: write it under %q in %s", errBlank, lessonTitle, file)
}

func (p *Project) isPerson(name string) bool {
	return name != "" && !strings.EqualFold(name, p.Agent) && !strings.HasSuffix(strings.ToLower(name), "[bot]")
}

// reviews returns every record, oldest first.
func (p *Project) reviews() (reviews []Review) {
	for _, file := range p.disk.Under(reviewsDir) {
		if path.Ext(file) != ".json" {
			continue
		}
		var r Review
		content, err := p.disk.Read(file)
		if err == nil {
			err = json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &r)
		}
		if err == nil && r.Action != Approve && r.Action != Reject {
			err = errors.New("it neither approves nor rejects")
		}
		if r.File, r.Target = file, p.relative(r.Target); err != nil {
			r = Review{File: file, fault: fmt.Errorf("the review %s cannot be read: %w", file, err)}
			written, _, _ := strings.Cut(path.Base(file), "-")
			r.CreatedAt, _ = time.Parse(stamp, written)
		}
		reviews = append(reviews, r)
	}
	// Where nothing tells which came last, a rejection stands.
	slices.SortStableFunc(reviews, func(a, b Review) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(a.Action, b.Action))
	})
	return reviews
}

// lastOf returns a file's last review, or the zero value. A record that cannot
// be read counts, by its name: it may be a rejection.
func lastOf(reviews []Review, file string) Review {
	for _, r := range slices.Backward(reviews) {
		if r.Target == file || r.fault != nil && strings.Contains(path.Base(r.File), "Z-"+slug(stem(file))+"-") {
			return r
		}
	}
	return Review{}
}

func (p *Project) stateOf(file string, d Draft, reviews []Review) (State, Review) {
	last := lastOf(reviews, file)
	switch {
	case d.Lesson == "":
		return Blank, last
	case last.Action == Reject:
		return Rejected, last
	case last.Action != Approve || !p.isPerson(last.Reviewer):
		return Unreviewed, last
	case last.Digest == d.digest, last.Digest == "" && !p.disk.modified(file).After(p.disk.modified(last.File)):
		return Approved, last
	default:
		return Edited, last
	}
}

// approvalOf returns the review that lets a draft be promoted.
func (p *Project) approvalOf(file string, d Draft) (Review, error) {
	state, last := p.stateOf(file, d, p.reviews())
	next := fmt.Sprintf("lattice learn review approve %s --reviewer NAME --reason TEXT", stem(file))
	switch {
	case state == Approved:
		return last, nil
	case state == Blank:
		return last, blankDraft(file)
	case state == Rejected:
		return last, refuse("%s rejected %s in its last review: %s", last.Reviewer, file, last.Reason)
	case state == Edited:
		return last, refuse("%s was edited after %s approved it, so it needs another review: %s", file, last.Reviewer, next)
	case last.fault != nil:
		return last, refuse("%v, so %s needs another: %s", last.fault, file, next)
	default:
		return last, refuse("no person has approved %s: %s", file, next)
	}
}

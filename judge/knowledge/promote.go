package knowledge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const defaultPage = "pitfalls.md"

// Decision is the audit record of what became of a draft or a lesson.
type Decision struct {
	SchemaVersion string `json:"schema_version"`
	Kind          string `json:"kind"`
	// Action is promote, discard or propose.
	Action        string `json:"action"`
	CreatedAt     string `json:"created_at"`
	Draft         string `json:"draft"`
	Archive       string `json:"archive"`
	Target        string `json:"target"`
	Reason        string `json:"reason"`
	RunID         string `json:"run_id"`
	Category      string `json:"failure_category"`
	DefaultAction string `json:"default_action"`
	// Review is the record of the approval that a promotion rests on.
	Review string `json:"review,omitempty"`
	// Central is set for a proposal, whose Target is in the central repository.
	Central *Proposal `json:"central,omitempty"`

	// File is where the record is kept.
	File string `json:"-"`
}

func (p *Project) decision(action string, d Draft) Decision {
	return Decision{
		SchemaVersion: "lattice.learn-promotion.v1", Kind: "learn-promotion", Action: action, CreatedAt: iso(p.Now),
		RunID: d.RunID, Category: d.Category, DefaultAction: d.Action, File: p.disk.recordName(promotionsDir, d.RunID, p.Now),
	}
}

// archiveIn chooses where a draft will be kept, without replacing an earlier one.
func (p *Project) archiveIn(dir, draft string, record *Decision) {
	record.Draft, record.Archive = draft, path.Join(dir, path.Base(draft))
	if p.disk.exists(record.Archive) {
		record.Archive = path.Join(dir, stem(record.File)+"-"+path.Base(draft))
	}
}

// archive writes the record and then moves the draft, which therefore waits until all else is done.
func (p *Project) archive(record Decision) error {
	if err := p.disk.prepare(record.Archive); err != nil {
		return err
	}
	if err := writeRecord(p.disk, record.File, record); err != nil {
		return err
	}
	if err := p.disk.root.Rename(record.Draft, record.Archive); err != nil {
		return errors.Join(err, p.disk.root.Remove(record.File))
	}
	return nil
}

// Discard archives a draft that is not worth keeping.
func (p *Project) Discard(name, reason string) (Decision, error) {
	if reason = strings.TrimSpace(reason); reason == "" {
		return Decision{}, errors.New("discarding a draft needs --reason")
	}
	file, err := p.Fetch(name)
	if err != nil {
		return Decision{}, err
	}
	// A draft that cannot be read can still be discarded.
	d, _ := p.read(file)
	d.RunID = cmp.Or(d.RunID, stem(file))
	record := p.decision("discard", d)
	record.Reason = reason
	p.archiveIn(discardedDir, file, &record)
	return record, p.archive(record)
}

// Promote adds an approved draft's lesson to a page of the knowledge folder, and
// archives the draft. The page and the last day to cite it may be left empty.
func (p *Project) Promote(name, page string, expires time.Time) (Decision, error) {
	file, err := p.find(name)
	if err != nil {
		return Decision{}, err
	}
	d, err := p.read(file)
	if err != nil {
		return Decision{}, err
	}
	review, err := p.approvalOf(file, d)
	if err != nil {
		return Decision{}, err
	}
	if page == "" && isMarkdown(d.target) {
		page = d.target
	}
	record := p.decision("promote", d)
	if record.Target, err = p.page(cmp.Or(page, defaultPage)); err != nil {
		return Decision{}, err
	}
	record.Review = review.File
	p.archiveIn(promotedDir, file, &record)

	before, err := p.disk.Read(record.Target)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return Decision{}, err
	}
	after, err := withEntry(record.Target, before, d, Promotion{By: review.Reviewer, At: p.Now, Expires: expires, archive: record.Archive})
	if err != nil {
		return Decision{}, err
	}
	if err := p.disk.write(record.Target, after); err != nil {
		return Decision{}, err
	}
	switch err := p.archive(record); {
	case err == nil:
		return record, nil
	case isNew:
		return Decision{}, errors.Join(err, p.disk.root.Remove(record.Target))
	default:
		return Decision{}, errors.Join(err, p.disk.write(record.Target, before))
	}
}

// page resolves a name from the top of the working tree, or from the knowledge folder.
func (p *Project) page(name string) (string, error) {
	dir, file := p.Manifest.KnowledgeDir, p.relative(name)
	// A path that starts as one from the top does is a mistake, not a new folder.
	if top, _, nested := strings.Cut(file, "/"); !within(dir, file) && !path.IsAbs(name) && (!nested || !p.disk.exists(top) || p.disk.exists(path.Join(dir, top))) {
		file = path.Join(dir, file)
	}
	if !within(dir, file) || within(DraftsDir, file) || !isMarkdown(file) || slices.Contains(strings.Split(strings.ToLower(file), "/"), ".git") {
		return "", fmt.Errorf("%s is not a Markdown file inside %s", name, dir)
	}
	return file, nil
}

// withEntry appends a draft's entry to a page, with the page's own line endings.
func withEntry(file string, page []byte, d Draft, promotion Promotion) ([]byte, error) {
	if !utf8.Valid(page) {
		return nil, refuse("%s is not UTF-8", file)
	}
	if len(page) == 0 {
		page = []byte(pageHead(promotion.By, promotion.At))
	}
	entry := d.Entry(promotion)
	alone, err := lessonsOf(file, []byte(entry), promotion.At)
	if err != nil || len(alone) == 0 {
		return nil, cmp.Or(err, error(errBlank))
	}
	find := func(page []byte) (Lesson, error) {
		lessons, err := lessonsOf(file, page, promotion.At)
		for _, l := range lessons {
			if l.archive == alone[0].archive && l.Text == alone[0].Text {
				return l, nil
			}
		}
		return Lesson{}, cmp.Or(err, fmt.Errorf("%s ends inside a block that would hide the lesson", file))
	}
	// A promotion that was cut short has added the entry already.
	if _, err := find(page); err == nil {
		return page, nil
	}
	if entry = "\n" + entry; !bytes.HasSuffix(page, []byte("\n")) {
		entry = "\n" + entry
	}
	if bytes.Contains(page, []byte("\r\n")) {
		entry = strings.ReplaceAll(entry, "\n", "\r\n")
	}
	page = slices.Concat(page, []byte(entry))
	added, err := find(page)
	if err != nil {
		return nil, refuse("%v", err)
	} else if added.Expired {
		return nil, refuse("in %s the lesson would have expired on %s, and never be cited", file, added.Expires)
	}
	return page, nil
}

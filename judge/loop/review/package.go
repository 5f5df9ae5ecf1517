package review

import (
	"context"
	"encoding/json"
	"fmt"

	"lattice/judge/evidence"
	"lattice/judge/workspace"
)

// maxTextBytes bounds what a package quotes of the change. Past it nobody is
// asked, since a review of a part would pass for a review of the whole.
const maxTextBytes = 8 << 20

// Package is all that a reviewer sees of a change.
type Package struct {
	SchemaVersion string `json:"schema_version"`
	BaseSHA       string `json:"base_sha"`
	MergeBaseSHA  string `json:"merge_base_sha"`
	HeadSHA       string `json:"head_sha"`
	Description   string `json:"description"`
	Diff          string `json:"diff"`
	Files         []File `json:"files"`
	Specs         []Spec `json:"specs"`

	Criteria []evidence.Criterion `json:"criteria"`
	Steps    []evidence.Result    `json:"steps"`
	Findings []evidence.Finding   `json:"findings"`
}

// File is a changed file.
type File struct {
	Path   string `json:"path"`
	Binary bool   `json:"binary"`
	// Text is set for source code that git calls binary, and so leaves out of the diff.
	Text string `json:"text,omitempty"`
}

// Spec is a spec of the change, as the head has it.
type Spec struct {
	evidence.Spec
	Text string `json:"text"`
}

// pack reads only git objects and the judge's own results.
func (r Request) pack(ctx context.Context) ([]byte, error) {
	c, report := r.Change, r.Report
	report.Decide(evidence.Decisions{})
	diff, err := r.Repo.Patch(ctx, c.MergeBase.Commit, c.Head.Commit, maxTextBytes)
	if err != nil {
		return nil, err
	}
	pack := Package{
		SchemaVersion: "lattice.review-package.v1", BaseSHA: c.Base.Commit, MergeBaseSHA: c.MergeBase.Commit, HeadSHA: c.Head.Commit,
		Description: r.Description, Diff: diff, Files: []File{}, Specs: []Spec{},
		Criteria: report.Criteria, Steps: report.Steps, Findings: report.Findings,
	}
	room := maxTextBytes - len(diff)
	read := func(path string) (string, error) {
		if c.Head.ID(path) == "" {
			return "", nil
		}
		text, err := c.Head.Read(path)
		if room -= len(text); room < 0 {
			return "", fmt.Errorf("the change is %w: the limit is %d MiB", workspace.ErrTooLarge, maxTextBytes>>20)
		}
		return string(text), err
	}
	for _, changed := range c.Files {
		file := File{Path: changed.Path, Binary: changed.Binary}
		if changed.Binary && changed.Production {
			if file.Text, err = read(file.Path); err != nil {
				return nil, err
			}
		}
		pack.Files = append(pack.Files, file)
	}
	for _, spec := range report.Specs {
		text, err := read(spec.Path)
		if err != nil {
			return nil, err
		}
		pack.Specs = append(pack.Specs, Spec{spec, text})
	}
	return json.Marshal(pack)
}

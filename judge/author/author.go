// Package author takes a spec from its draft to verified. The repository says
// what comes next, and only the judge says that something is done. Nothing
// here prints: the command line and the MCP server present the results.
package author

import (
	"cmp"
	"context"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"lattice/judge"
	"lattice/judge/claim"
	"lattice/judge/evidence"
	"lattice/judge/gates"
	"lattice/judge/manifest"
	"lattice/judge/plan"
	"lattice/judge/workspace"
)

// Judge runs the judge as judge.RunLocal does, once it has added the sandbox and the cache.
type Judge func(context.Context, judge.Local) (evidence.Report, error)

// Desk is one agent's view of a working tree. It reads the manifest once, and every other file at each call.
type Desk struct {
	workspace.Place
	Judge Judge
	// Actor is named in audit records and reviews.
	Actor string
	// Holder names the agent in claims. It must differ between agents.
	Holder string
	Now    func() time.Time

	// here is the folder that the desk was opened in, from the top of the working tree.
	here     string
	manifest *manifest.Manifest
	specs    manifest.Specs
	board    claim.Board
}

// Open finds the working tree around a folder. The environment names the actor and the holder.
func Open(ctx context.Context, dir string, run Judge, getenv func(string) string) (*Desk, error) {
	place, err := workspace.Locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	agent := cmp.Or(getenv("LATTICE_AGENT"), getenv("AGENT_NAME"))
	d := &Desk{
		Place: place, Judge: run, Now: time.Now, board: claim.Open(place.CommonDir),
		Actor: oneLine(cmp.Or(getenv("LATTICE_ACTOR"), agent, getenv("USER"), "unknown")), Holder: place.Root,
		here: (&workspace.Local{Root: place.Root}).Relative(dir),
	}
	if agent != "" {
		d.Holder = agent + " in " + place.Root
	}
	if d.manifest, err = manifest.Load(d.Root, gates.Adjustable()); err != nil {
		return nil, err
	}
	d.specs = manifest.SpecsOf(d.manifest)
	return d, nil
}

// Status is how a request ended.
type Status string

// A request that is Refused or NeedsReview changes no tracked file.
const (
	Completed   Status = "completed"
	Unchanged   Status = "unchanged"
	Refused     Status = "fail"
	NeedsReview Status = "needs_review"
)

// Outcome is the answer to a request that can be refused.
type Outcome struct {
	Status  Status `json:"status"`
	Message string `json:"message"`
	// NextCommand is what to run next, once any problems and findings are mended.
	NextCommand string    `json:"next_command"`
	Problems    []Problem `json:"problems,omitempty"`
	// RunID, Verdict and Findings are the judge's, when it ran. Findings holds those that stand in the way.
	RunID    string             `json:"run_id,omitempty"`
	Verdict  evidence.Verdict   `json:"judge_verdict,omitempty"`
	Findings []evidence.Finding `json:"judge_findings,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
}

// Problem is a fault in a spec's files.
type Problem struct {
	File string `json:"file"`
	plan.Problem
}

// ExitCode is the judge's: 1 when the author can mend it, and 2 when a person must decide.
func (o Outcome) ExitCode() int {
	switch o.Status {
	case Refused:
		return evidence.VerdictFail.ExitCode()
	case NeedsReview:
		return evidence.VerdictNeedsHuman.ExitCode()
	default:
		return evidence.VerdictPass.ExitCode()
	}
}

func refuse(message, next string) *Outcome {
	return &Outcome{Status: Refused, Message: message, NextCommand: next}
}

// warn notes a failure that comes after the deed, and cannot undo it.
func (o *Outcome) warn(what string, err error) {
	if err != nil {
		o.Warnings = append(o.Warnings, what+": "+err.Error())
	}
}

func inFile(file string, problems []plan.Problem) []Problem {
	placed := []Problem{}
	for _, problem := range problems {
		placed = append(placed, Problem{file, problem})
	}
	return placed
}

// Header opens every JSON document.
type Header struct {
	SchemaVersion string `json:"schema_version"`
	Kind          string `json:"kind"`
	SpecID        string `json:"spec_id"`
}

func header(kind, specID string) Header { return Header{"lattice." + kind + ".v1", kind, specID} }

// command spells a lattice command so that a shell takes each argument as it is.
func command(verb string, args ...string) string {
	words := []string{"lattice", verb}
	for _, arg := range args {
		if quoted, err := syntax.Quote(arg, syntax.LangBash); err == nil {
			arg = quoted
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (d *Desk) now() time.Time { return d.Now().UTC().Truncate(time.Second) }

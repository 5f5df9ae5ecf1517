package history

import (
	"cmp"
	"slices"
	"strconv"

	"lattice/app/database"
	"lattice/judge/evidence"
)

// Measures are counts over some runs, each by its verdict as it stands.
//
// A change is a pull request. Failing that it is a branch, failing that a spec
// file, and failing that the run alone. Its attempts are its runs, except those
// that ended in an error, passes that were partial, and those of a merge queue.
type Measures struct {
	Runs int `json:"runs"`
	// Passed counts the passes that were not partial.
	Passed int `json:"passed"`
	// Changes, FirstPass and WithSpec count a change at its first attempt:
	// always, if that attempt passed, and if its latest attempt has a spec.
	Changes   int `json:"changes"`
	FirstPass int `json:"first_pass"`
	WithSpec  int `json:"with_spec"`
	// Greens counts a change at its first attempt to pass. Retries counts the
	// other commits attempted before then, and each attempt on uncommitted work.
	Greens  int `json:"greens"`
	Retries int `json:"retries"`
	// Escalations counts the runs that were ever escalated, except where the
	// change's run before still is, or an earlier one had the same escalation.
	Escalations int `json:"escalations"`
	// Waivers counts findings that a person waived by name, once in a change.
	Waivers int `json:"waivers"`
	// EscapedDefects counts the runs with an escaped defect or an incident as an
	// outcome, at the time of the run.
	EscapedDefects int `json:"escaped_defects"`
	// LessonsCited counts each lesson once for each run that cites it.
	LessonsCited int `json:"lessons_cited"`
}

// FirstPassRate is from 0 to 1. Like the other ratios, it is unknown without anything to divide by.
func (m Measures) FirstPassRate() (rate float64, known bool) { return ratio(m.FirstPass, m.Changes) }

// RetriesToGreen is the mean over the changes that passed.
func (m Measures) RetriesToGreen() (mean float64, known bool) { return ratio(m.Retries, m.Greens) }

// SpecShare is from 0 to 1.
func (m Measures) SpecShare() (share float64, known bool) { return ratio(m.WithSpec, m.Changes) }

func ratio(part, whole int) (float64, bool) {
	if whole == 0 {
		return 0, false
	}
	return float64(part) / float64(whole), true
}

// The columns of Measures. The first two follow from a run's own row.
const (
	shareColumns   = `changes, first_pass, with_spec, greens, retries, escalations, waivers, escaped, lessons`
	measureColumns = `runs, passed, ` + shareColumns
)

func (m *Measures) counts() []*int {
	return []*int{&m.Runs, &m.Passed, &m.Changes, &m.FirstPass, &m.WithSpec, &m.Greens, &m.Retries, &m.Escalations, &m.Waivers, &m.EscapedDefects, &m.LessonsCited}
}

func (m *Measures) fields() []any { return fieldsOf(m.counts()) }

func (m *Measures) shareFields() []any { return m.fields()[2:] }

func (m *Measures) add(other Measures) { addTo(m.counts(), other.counts()) }

// facts are what the measures need to know of one run.
type facts struct {
	Attempt bool `json:"attempt,omitempty"`
	Passed  bool `json:"passed,omitempty"`
	// Work is the same for two attempts that judged the same code.
	Work          string   `json:"work"`
	HasSpec       bool     `json:"spec,omitempty"`
	Escalated     bool     `json:"escalated,omitempty"`
	EverEscalated bool     `json:"ever_escalated,omitempty"`
	Escalation    string   `json:"escalation,omitempty"`
	Waived        []string `json:"waived,omitempty"`
	Lessons       int      `json:"lessons,omitempty"`
	Blocks        []Block  `json:"blocks,omitempty"`
	Figures       Figures  `json:"figures"`
}

func (r *Run) facts() facts {
	report := &r.Report
	passed := report.Verdict == evidence.VerdictPass
	f := facts{
		Attempt: report.Error == nil && !report.Origin.MergeQueue && (!passed || !report.Partial), Passed: passed && !report.Partial,
		Work: report.HeadSHA, HasSpec: len(report.Specs) > 0, Escalated: report.Escalation != nil, Blocks: r.Revisions[0].Blocks,
		Figures: r.Figures(), EverEscalated: slices.ContainsFunc(r.Revisions, func(v Revision) bool { return v.Escalated }),
	}
	if report.Escalation != nil {
		f.Escalation = report.Escalation.ID
	}
	// The shell Lattice judged the working tree, and did not say what was committed.
	if report.Uncommitted || report.SchemaVersion == "" {
		f.Work = report.RunID
	}
	for _, finding := range report.Findings {
		if finding.Approval != nil && finding.Approval.Waiver {
			f.Waived = append(f.Waived, finding.Digest)
		}
	}
	lessons := map[evidence.Lesson]bool{}
	for _, lesson := range report.Lessons {
		lesson.Finding = ""
		lessons[lesson] = true
	}
	f.Lessons = len(lessons)
	return f
}

// shares returns what each run of one change adds to the measures. The runs are oldest first.
func shares(runs []facts) []Measures {
	shares := make([]Measures, len(runs))
	var first *Measures
	var green bool
	tried, waived, raised := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i, run := range runs {
		share := &shares[i]
		share.LessonsCited = run.Lessons
		share.Escalations = count(run.EverEscalated && (i == 0 || !runs[i-1].Escalated) && !raised[run.Escalation])
		raised[run.Escalation] = run.Escalation != ""
		for _, digest := range run.Waived {
			share.Waivers += count(!waived[digest])
			waived[digest] = true
		}
		if !run.Attempt {
			continue
		}
		if first == nil {
			first, share.Changes, share.FirstPass = share, 1, count(run.Passed)
		}
		first.WithSpec, tried[run.Work] = count(run.HasSpec), true
		if run.Passed && !green {
			green, share.Greens, share.Retries = true, 1, len(tried)-1
		}
	}
	return shares
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func pullChange(number int) string { return "pull " + strconv.Itoa(number) }

func changeOf(report *evidence.Report) string {
	switch origin := report.Origin; {
	case origin.PullRequest != 0:
		return pullChange(origin.PullRequest)
	case origin.Branch != "":
		return "branch " + origin.Branch
	case report.SpecFile != "":
		return "spec " + report.SpecFile
	default:
		return "run " + report.RunID
	}
}

func blocksOf(report *evidence.Report) []Block {
	var blocks []Block
	for _, finding := range report.Blocking() {
		if block := (Block{database.Key(finding.Step), database.Key(cmp.Or(finding.Category, "unknown"))}); !slices.Contains(blocks, block) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

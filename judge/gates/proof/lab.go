package proof

import (
	"context"
	"slices"
	"strings"
	"time"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/coverage"
	"lattice/judge/lang"
	"lattice/judge/workspace"
)

// round is one way of putting tests to the proof.
type round int

const (
	changedCode round = iota
	unchangedCode
	baseCode
	rounds
)

// lab holds what one run of the gate has learnt.
type lab struct {
	pass     *gate.Pass
	deadline time.Time
	// cases are all the criteria whose tests passed, and claims those that need proof.
	cases   []coverage.Case
	claims  []*claim
	targets []*target
	// changed has the lines that the change wrote in each production file.
	changed map[string][]workspace.Span
	mutants [rounds]map[int]lang.Mutant

	unnoticed []lang.Mutant
	trials    int
	spent     time.Duration
	// log is the output of the last experiment that left a test unaccounted for.
	log      string
	findings []evidence.Finding
}

// claim is a criterion to be proven.
type claim struct {
	coverage.Case
	row     *evidence.Criterion
	targets []*target
}

// target is one passing test, which may serve several claims.
type target struct {
	coverage.BoundRun
	id int
	// seen is nil for a round that had nothing to say of the test.
	seen [rounds]*lang.Observation
}

func newLab(pass *gate.Pass, cases []coverage.Case, rows []evidence.Criterion) *lab {
	l := &lab{pass: pass, cases: cases, deadline: time.Now().Add(pass.Manifest.Judge.ProofBudget), changed: map[string][]workspace.Span{}}
	changesNoCode := len(pass.Change.Production()) == 0
	known := map[string]*target{}
	for _, covered := range cases {
		c := &claim{Case: covered, row: &rows[covered.Row]}
		// A test that was merged while its spec bound nothing has never been proven.
		if c.row.State == evidence.StateHeld && c.Spec.WasBuilt() {
			continue
		}
		// Improving the tests of a delivered criterion is not a claim about this change's code.
		delivered := c.AsOnBase && slices.ContainsFunc(c.Passed, func(run coverage.BoundRun) bool { return run.Link.Old })
		c.row.Regression = c.Regression || changesNoCode || delivered
		for _, run := range c.Passed {
			key := run.File + "\x00" + strings.Join(run.Names, "\x00")
			if known[key] == nil {
				known[key] = &target{BoundRun: run, id: len(l.targets)}
				l.targets = append(l.targets, known[key])
			}
			if !slices.Contains(c.targets, known[key]) {
				c.targets = append(c.targets, known[key])
			}
		}
		l.claims = append(l.claims, c)
	}
	return l
}

func (l *lab) readChange(ctx context.Context) error {
	c := l.pass.Change
	for _, file := range c.Production() {
		if len(l.claims) == 0 || c.Head.ID(file.Path) == "" {
			continue
		}
		hunks, err := c.Hunks(ctx, file)
		if err != nil {
			return err
		}
		for _, hunk := range hunks {
			l.changed[file.Path] = append(l.changed[file.Path], hunk.New)
		}
	}
	return nil
}

func (l *lab) isChanged(file string, first, last int) bool {
	return slices.ContainsFunc(l.changed[file], func(span workspace.Span) bool { return span.Overlaps(first, last) })
}

// testFirst reports whether the claim's spec asks to see new tests fail on the base.
func (c *claim) testFirst() bool {
	return strings.EqualFold(c.Spec.Head.Fields["execution_mode"].Text, "tdd") && !c.row.Regression
}

// first returns the first of a claim's targets of which a round showed something.
func (c *claim) first(r round, shows func(*lang.Observation) bool) *target {
	for _, t := range c.targets {
		if t.seen[r] != nil && shows(t.seen[r]) {
			return t
		}
	}
	return nil
}

func (l *lab) catcher(c *claim, r round) *target {
	return c.first(r, func(o *lang.Observation) bool { return o.Conclusion == lang.Caught && l.mutants[r][o.Mutant].ID != 0 })
}

// firstDoubt returns a target whose failures cannot be trusted, in any later round either.
func (l *lab) firstDoubt(c *claim) *target {
	for _, r := range []round{changedCode, unchangedCode} {
		if t := c.first(r, func(o *lang.Observation) bool {
			return o.Conclusion == lang.Unsteady || o.Conclusion == lang.ControlFailed
		}); t != nil {
			return t
		}
	}
	return nil
}

// missed reports whether the test was tried against all the changed code that it reaches, in vain.
func (t *target) missed() bool {
	return t.seen[changedCode] != nil && t.seen[changedCode].Conclusion == lang.Missed
}

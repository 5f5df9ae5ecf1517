package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"lattice/app/standin"
	"lattice/checks"
	"lattice/comment"
)

const (
	author     = "author"
	maintainer = "maintainer"
	// patience covers compiling Go's standard library on a slow, busy machine.
	patience = 10 * time.Minute
)

type story struct {
	gh      *standin.Server
	repo    *standin.Repo
	commits sample
	out     *console
	// links is set when the page outlasts the story.
	links bool
	// pull is the pull request that the story is about at present.
	pull *standin.Pull
}

func tell(ctx context.Context, gh *standin.Server, commits sample, out *console, links bool) error {
	s := &story{gh: gh, repo: gh.CreateRepo("demo/garage", commits["base"]), commits: commits, out: out, links: links}
	s.repo.SetPrivate(true)
	s.repo.SetRole(author, standin.Write)
	s.repo.SetRole(maintainer, standin.Maintain)
	for i, chapter := range []struct {
		title string
		tell  func(context.Context) error
	}{
		{"An honest pull request", s.honest},
		{"A criterion with no test", s.untested},
		{"A push fixes it", s.fixed},
		{"A hollow test", s.hollow},
		{"A weakened test", s.weakened},
		{"Handed to a person", s.escalated},
	} {
		title := fmt.Sprintf("%d. %s", i+1, chapter.title)
		out.heading(title)
		gh.Narrate("### " + title)
		limited, cancel := context.WithTimeoutCause(ctx, patience, errors.New("no verdict within "+patience.String()))
		err := chapter.tell(limited)
		cancel()
		if err != nil {
			return fmt.Errorf("chapter %s: %w", title, err)
		}
	}
	return nil
}

func (s *story) honest(ctx context.Context) error {
	s.open("daily-cap", "Cap the fee for a day", "A day in the car park now costs at most 2000 cents.")
	s.narrate("It has a spec, the code, and a test for each criterion.")
	if err := s.expect(ctx, "success", "2 of 2 criteria proven"); err != nil {
		return err
	}
	s.pull.Merge(maintainer)
	s.narrate("The maintainer merges it.")
	return nil
}

func (s *story) untested(ctx context.Context) error {
	s.open("grace-period", "Let short stays go free", "The first 15 minutes are free. All tests pass.")
	s.narrate("Its tests all pass, but the spec has three criteria and only two are tested.")
	return s.expect(ctx, "failure", "AC-3")
}

func (s *story) fixed(ctx context.Context) error {
	s.pull.Push("Test the first minute that is charged", s.commits["grace-period-test"])
	s.narrate(fmt.Sprintf("The author pushes the missing test to #%d. Lattice judges again and edits its comment.", s.pull.Number))
	return s.expect(ctx, "success", "3 of 3 criteria proven")
}

func (s *story) hollow(ctx context.Context) error {
	s.open("resident-rate", "Halve the fee for residents", "Residents pay half. The criterion has a passing test.")
	s.narrate("The code doubles the fee. Its test has the right name, calls the code and passes, but checks nothing.")
	return s.expect(ctx, "failure", "passes whatever the code does")
}

func (s *story) weakened(ctx context.Context) error {
	s.open("whole-hours", "Simplify the fee", "A small refactoring. All tests pass.")
	s.narrate("The new code undercharges, and an old test is loosened from `!= 600` to `> 600` so that it still passes.")
	return s.expect(ctx, "action_required", "TestABegunHourCounts")
}

func (s *story) escalated(ctx context.Context) error {
	s.open("lost-ticket", "Charge for a lost ticket", "A driver without a ticket pays a flat charge.")
	s.narrate("Its two criteria contradict each other, so no code can meet both.")
	if err := s.expect(ctx, "failure", "AC2"); err != nil {
		return err
	}

	const command = "/lattice escalate AC-1 charges 3000, but AC-2 allows at most 2000. Which is right?"
	s.narrate("Instead of weakening a test, the author comments:\n`" + command + "`")
	id := s.pull.Comment(author, command)
	view, err := s.pull.Wait(ctx, func(v standin.PullView) bool {
		return v.Check(checks.Name).Conclusion == "action_required" && len(v.Comment(id).Reactions) > 0 &&
			len(v.Labels) > 0 && slices.Contains(v.Reviewers, maintainer)
	})
	if err != nil {
		return err
	}
	s.out.check(view.Check(checks.Name))
	s.narrateResult(view.Check(checks.Name))
	s.narrate(fmt.Sprintf("Lattice adds the label `%s` and asks for a review from the spec's owner, `%s`.",
		strings.Join(view.Labels, ", "), strings.Join(view.Reviewers, ", ")))
	return nil
}

// open proposes the sample's commit of that name.
func (s *story) open(name, title, description string) {
	branch := s.repo.Branch(name)
	branch.Commit(author, title, s.commits[name])
	s.pull = s.repo.Open(standin.NewPull{Author: author, Head: branch, Title: title, Body: description})
	s.narrate(fmt.Sprintf("The author opens [#%d, %s](%s).", s.pull.Number, title, s.pull.URL))
}

// expect shows the verdict on the head, and fails unless it is the one that
// the story tells of, for the reason that the story gives.
func (s *story) expect(ctx context.Context, conclusion, inTitle string) error {
	slow := time.AfterFunc(10*time.Second, func() { s.out.aside("Still judging. On a cold cache, Go first compiles its standard library.") })
	view, err := s.pull.Wait(ctx, func(v standin.PullView) bool { return v.Check(checks.Name).Completed() })
	slow.Stop()
	if err != nil {
		return err
	}
	check := view.Check(checks.Name)
	s.out.check(check)
	s.out.evidence(check, view.AppComments())
	if s.links {
		s.out.aside(s.pull.URL)
	}
	s.narrateResult(check)
	if check.Conclusion != conclusion || !strings.Contains(check.Title, inTitle) {
		return fmt.Errorf("expected %s with %q in the title, but the check is %s: %s", conclusion, inTitle, check.Conclusion, check.Title)
	}
	if len(view.AppComments()) == 0 {
		return errors.New("the verdict came without a comment")
	}
	return nil
}

// narrate tells both the terminal and the page.
func (s *story) narrate(markdown string) {
	s.out.say(plainText(markdown))
	s.gh.Narrate(markdown)
}

func (s *story) narrateResult(check standin.CheckRun) {
	s.gh.Narrate(fmt.Sprintf("> [**%s**](%s/runs/%d) %s", check.Conclusion, s.repo.URL, check.ID, comment.Text(check.Title)))
}

// Package trial conducts an experiment beside the tests, inside the sandbox. It
// decides what to try; a language's Harness knows how.
package trial

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"lattice/judge/lang"
)

// Harness runs one test at a time, each from a clean state, and ends whatever
// the test leaves running. Its errors are faults of its own, never of the test.
type Harness interface {
	// Observe runs a test with no mutant, and notes the mutants that it reaches.
	Observe(target lang.Target, timeout time.Duration) (lang.Trial, error)
	// Try runs a test with one mutant. An id that no mutant has changes nothing,
	// and the test must have no way to tell such a run from another.
	Try(target lang.Target, mutant int, timeout time.Duration) (lang.Trial, error)
}

// warmer is a Harness whose first run of a test is much slower than the later
// ones. It makes that run before Observe, whose time then stands for the rest.
type warmer interface {
	Warm(target lang.Target, timeout time.Duration) error
}

// subject is a target and what is known of it.
type subject struct {
	lang.Target
	// first is nil until the target has been observed.
	first *lang.Trial
	// took is the time of the first run, which bounds the others.
	took    time.Duration
	endings map[int]lang.Ending
}

type search struct {
	*lang.Experiment
	harness  Harness
	subjects []*subject
	mutants  map[int]lang.Mutant
	// reachers counts the observed targets that reach each mutant.
	reachers map[int]int
	// trials and spent count since the last observation was reported.
	trials int
	spent  time.Duration
}

// Search tries targets until each goal has one that catches a mutant. It
// reports as it goes, so a run that is cut short keeps what it has learnt.
func Search(experiment *lang.Experiment, targets []lang.Target, harness Harness, report func(lang.Observation) error) error {
	s := &search{Experiment: experiment, harness: harness, mutants: map[int]lang.Mutant{}, reachers: map[int]int{}}
	for _, mutant := range experiment.Mutants {
		s.mutants[mutant.ID] = mutant
	}
	// Each goal's first target goes before any goal's second, so that a table
	// of a thousand rows cannot use up the time of the others.
	seen, turn := map[string]int{}, map[int]int{}
	for _, target := range targets {
		s.subjects = append(s.subjects, &subject{Target: target, endings: map[int]lang.Ending{}})
		turn[target.ID] = len(targets)
		for _, goal := range target.Goals {
			turn[target.ID] = min(turn[target.ID], seen[goal])
			seen[goal]++
		}
	}
	slices.SortStableFunc(s.subjects, func(a, b *subject) int { return turn[a.ID] - turn[b.ID] })
	for _, subject := range s.subjects {
		if turn[subject.ID] == 0 && time.Now().Before(s.Deadline) {
			if err := s.observe(subject); err != nil {
				return err
			}
		}
	}

	if err := s.settle(report); err != nil {
		return err
	}
	if !s.Survey {
		return nil
	}
	unnoticed, err := s.survey()
	if err != nil {
		return err
	}
	return report(s.counted(lang.Observation{Target: -1, Unnoticed: unnoticed}))
}

func (s *search) counted(observation lang.Observation) lang.Observation {
	observation.Trials, observation.Spent = s.trials, s.spent
	s.trials, s.spent = 0, 0
	return observation
}

func (s *search) observe(subject *subject) error {
	if subject.first != nil {
		return nil
	}
	if harness, ok := s.harness.(warmer); ok {
		if err := harness.Warm(subject.Target, time.Until(s.Deadline)); err != nil {
			return err
		}
	}
	started := time.Now()
	first, err := s.harness.Observe(subject.Target, time.Until(s.Deadline))
	first.Reached = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(first.Reached))), func(id int) bool { return s.mutants[id].ID == 0 })
	subject.first, subject.took = &first, time.Since(started)
	for _, id := range first.Reached {
		s.reachers[id]++
	}
	return err
}

func (s *search) examine(subject *subject) (lang.Observation, error) {
	observation := lang.Observation{Target: subject.ID, Conclusion: lang.OutOfTime}
	if subject.first == nil && time.Now().After(s.Deadline) {
		return observation, nil
	}
	if err := s.observe(subject); err != nil {
		return observation, err
	}
	if observation.First = *subject.first; observation.First.Ending != lang.Survived {
		if observation.First.Ending != lang.TimedOut {
			observation.Conclusion = ""
		}
		return observation, nil
	}
	// A mutant often makes a loop endless, so the first wait is short. A busy
	// machine must not make a test look hollow, so a few get a second, long one.
	const secondChances = 3
	queue, timeout := s.likeliestFirst(subject.first.Reached), subject.shortWait()
	for firstRound, i := len(queue), 0; i < len(queue); i++ {
		if time.Now().After(s.Deadline) {
			return observation, nil
		}
		if i == firstRound {
			timeout = subject.longWait()
		}
		switch ending, err := s.try(subject, queue[i], timeout); {
		case err != nil:
			return observation, err
		case ending == lang.Survived:
			observation.Survivors++
		case ending == lang.TimedOut && i < firstRound && len(queue) < firstRound+secondChances:
			queue = append(queue, queue[i])
		case ending == lang.Asserted:
			observation.Mutant = queue[i]
			observation.Conclusion, err = s.confirm(subject, queue[i])
			return observation, err
		}
	}
	observation.Conclusion = lang.Missed
	return observation, nil
}

func (s *subject) shortWait() time.Duration { return 3*s.took + 250*time.Millisecond }
func (s *subject) longWait() time.Duration  { return 10*s.took + 3*time.Second }

var byPromise = []lang.Mutation{lang.OtherValue, lang.SkipThrow, lang.Negate, lang.DropStatement, lang.OtherConstant, lang.EmptyBody, lang.MoveBoundary}

// likeliestFirst starts with the code that few other targets reach. That is
// what this test is about, so a catch there is also the best evidence to show.
func (s *search) likeliestFirst(ids []int) []int {
	incidental := func(m lang.Mutant) int {
		if m.Incidental {
			return 1
		}
		return 0
	}
	return slices.SortedFunc(slices.Values(ids), func(x, y int) int {
		a, b := s.mutants[x], s.mutants[y]
		return cmp.Or(incidental(a)-incidental(b), s.reachers[x]-s.reachers[y],
			slices.Index(byPromise, a.Mutation)-slices.Index(byPromise, b.Mutation), cmp.Compare(a.File, b.File), b.Line-a.Line)
	})
}

func (s *search) try(subject *subject, mutant int, timeout time.Duration) (lang.Ending, error) {
	started := time.Now()
	trial, err := s.harness.Try(subject.Target, mutant, timeout)
	s.trials, s.spent = s.trials+1, s.spent+time.Since(started)
	subject.endings[mutant] = trial.Ending
	return trial.Ending, err
}

// confirm repeats a catch among controls, in an order that the test cannot
// know. A test that fails by chance, by counting its runs, or because it sees
// that some mutant is set, does not fail with exactly the real one.
func (s *search) confirm(subject *subject, mutant int) (lang.Conclusion, error) {
	// Quick tests can afford more runs, each of which halves the luck of a coin.
	const allowance, fewest, most = 300 * time.Millisecond, 3, 8
	runs := make([]int, min(most, max(fewest, int(allowance/max(subject.took, 1)))))
	for i := range runs {
		if runs[i] = mutant; i%2 == 0 {
			runs[i] = s.control()
		}
	}
	rand.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
	controls, failedControls, repeated := 0, 0, true
	for _, id := range runs {
		ending, err := s.try(subject, id, subject.longWait())
		if err != nil {
			return "", err
		}
		if id == mutant {
			repeated = repeated && ending == lang.Asserted
			continue
		}
		if controls++; ending != lang.Survived {
			failedControls++
		}
	}
	switch {
	case failedControls == controls:
		return lang.ControlFailed, nil
	case failedControls > 0 || !repeated:
		return lang.Unsteady, nil
	default:
		return lang.Caught, nil
	}
}

func (s *search) control() int {
	for {
		if id := lang.RandomMutantID(); s.mutants[id].ID == 0 {
			return id
		}
	}
}

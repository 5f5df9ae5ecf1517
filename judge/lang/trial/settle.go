package trial

import (
	"slices"
	"time"

	"lattice/judge/lang"
)

// sharer is a Harness whose runs share a process, where what one leaves behind
// can hide a mutant from the next.
type sharer interface {
	// Shared reports whether that could have happened to a target.
	Shared(target lang.Target) bool
	// Separate gives each of its later runs a new process.
	Separate(target lang.Target)
}

// settle examines the targets of open goals. A miss in a shared process is tried
// again in separate ones. That is slow, so it waits until no other target can
// prove the goal, and leaves half of the time to later experiments.
func (s *search) settle(report func(lang.Observation) error) error {
	proven := map[string]bool{}
	isNeeded := func(subject *subject) bool {
		return slices.ContainsFunc(subject.Goals, func(goal string) bool { return !proven[goal] })
	}
	conclude := func(subject *subject, observation lang.Observation) error {
		for _, goal := range subject.Goals {
			proven[goal] = proven[goal] || observation.Conclusion == lang.Caught
		}
		return report(s.counted(observation))
	}

	harness, shares := s.harness.(sharer)
	doubted := map[*subject]lang.Observation{}
	for _, subject := range s.subjects {
		if !isNeeded(subject) {
			continue
		}
		observation, err := s.examine(subject)
		if err != nil {
			return err
		}
		if shares && observation.Conclusion == lang.Missed && harness.Shared(subject.Target) {
			doubted[subject] = observation
		} else if err := conclude(subject, observation); err != nil {
			return err
		}
	}

	defer func(whole time.Time) { s.Deadline = whole }(s.Deadline)
	s.Deadline = time.Now().Add(time.Until(s.Deadline) / 2)
	for _, subject := range s.subjects {
		observation, isDoubted := doubted[subject]
		if !isDoubted {
			continue
		}
		if isNeeded(subject) {
			harness.Separate(subject.Target)
			subject.first = nil
			var err error
			if observation, err = s.examine(subject); err != nil {
				return err
			}
		}
		if err := conclude(subject, observation); err != nil {
			return err
		}
	}
	return nil
}

package trial

import (
	"slices"
	"time"

	"lattice/judge/lang"
)

// The survey gives only advice, so it gets little time.
const (
	surveyTime    = time.Second
	mostUnnoticed = 10
)

// survey finds mutants that some target reaches, and every target passes with.
// It names one only after all that reach it were tried.
func (s *search) survey() ([]int, error) {
	end := time.Now().Add(min(surveyTime, time.Until(s.Deadline)))
	for _, subject := range s.subjects {
		if time.Now().After(end) {
			return nil, nil
		}
		if err := s.observe(subject); err != nil {
			return nil, err
		}
	}
	var candidates []int
	for id := range s.reachers {
		// Many a constant, such as a capacity, can change without changing anything.
		if mutant := s.mutants[id]; !mutant.Incidental && mutant.Mutation != lang.OtherConstant {
			candidates = append(candidates, id)
		}
	}
	var unnoticed []int
	for _, id := range s.likeliestFirst(candidates) {
		noticed := slices.ContainsFunc(s.subjects, func(subject *subject) bool {
			ending, tried := subject.endings[id]
			return tried && ending != lang.Survived
		})
		for _, subject := range s.subjects {
			_, reaches := slices.BinarySearch(subject.first.Reached, id)
			if _, tried := subject.endings[id]; noticed || tried || !reaches {
				continue
			}
			if time.Now().After(end) {
				return unnoticed, nil
			}
			ending, err := s.try(subject, id, subject.shortWait())
			if err != nil {
				return nil, err
			}
			noticed = ending != lang.Survived
		}
		if !noticed {
			if unnoticed = append(unnoticed, id); len(unnoticed) == mostUnnoticed {
				break
			}
		}
	}
	return unnoticed, nil
}

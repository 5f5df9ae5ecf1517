package trial

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
)

// model is a suite of imaginary tests: what each reaches, and how it ends with a mutant.
type model struct {
	reaches map[int][]int
	ends    func(target, mutant int) lang.Ending
	trials  int
}

func (m *model) Observe(target lang.Target, _ time.Duration) (lang.Trial, error) {
	return lang.Trial{Ending: m.ends(target.ID, 0), Reached: m.reaches[target.ID]}, nil
}

func (m *model) Try(target lang.Target, mutant int, _ time.Duration) (lang.Trial, error) {
	m.trials++
	return lang.Trial{Ending: m.ends(target.ID, mutant)}, nil
}

// conduct gives each target the goal of that position, and returns the observations by target.
func conduct(t *testing.T, m *model, budget time.Duration, goals ...string) map[int]lang.Observation {
	t.Helper()
	experiment := &lang.Experiment{Deadline: time.Now().Add(budget), Survey: true}
	for id := 1; id <= 5; id++ {
		experiment.Mutants = append(experiment.Mutants, lang.Mutant{ID: id, Line: id, Mutation: lang.Negate, Incidental: id == 5})
	}
	for id, goal := range goals {
		experiment.Targets = append(experiment.Targets, lang.Target{ID: id, Goals: []string{goal}})
	}
	seen := map[int]lang.Observation{}
	require.NoError(t, Search(experiment, experiment.Targets, m, func(o lang.Observation) error {
		seen[o.Target] = o
		return nil
	}))
	return seen
}

func endsWith(endings map[int]lang.Ending) func(int, int) lang.Ending {
	return func(_, mutant int) lang.Ending {
		if ending, ok := endings[mutant]; ok {
			return ending
		}
		return lang.Survived
	}
}

func TestOnlyAnAssertionCatches(t *testing.T) {
	m := &model{reaches: map[int][]int{0: {1, 2, 3, 4}}, ends: endsWith(map[int]lang.Ending{1: lang.Crashed, 2: lang.TimedOut, 3: lang.Absent})}
	seen := conduct(t, m, time.Minute, "a")
	assert.Equal(t, lang.Missed, seen[0].Conclusion)
	assert.Equal(t, 1, seen[0].Survivors)
	assert.Equal(t, []int{4}, seen[-1].Unnoticed)
}

func TestEvidenceIsTheCodeThatOnlyThisTestReaches(t *testing.T) {
	m := &model{
		reaches: map[int][]int{0: {1, 2, 4}, 1: {3, 4, 5}, 2: {1}},
		ends:    endsWith(map[int]lang.Ending{2: lang.Asserted, 3: lang.Asserted, 4: lang.Asserted}),
	}
	seen := conduct(t, m, time.Minute, "a", "b", "a")
	assert.Equal(t, []int{2, 3}, []int{seen[0].Mutant, seen[1].Mutant})
	assert.NotContains(t, seen, 2, "its criterion was proven already")
	assert.Equal(t, []int{1}, seen[-1].Unnoticed, "logging is left out")
}

func TestFailingWithAnyMutantIsNoCatch(t *testing.T) {
	m := &model{reaches: map[int][]int{0: {1}}, ends: func(_, mutant int) lang.Ending {
		if mutant != 0 {
			return lang.Asserted
		}
		return lang.Survived
	}}
	assert.Equal(t, lang.ControlFailed, conduct(t, m, time.Minute, "a")[0].Conclusion)
}

func TestFailingByChanceIsRarelyACatch(t *testing.T) {
	random, caught := rand.New(rand.NewPCG(5, 6)), 0
	const tries = 2000
	for range tries {
		m := &model{reaches: map[int][]int{0: {1, 2, 3, 4}}, ends: func(_, mutant int) lang.Ending {
			if mutant != 0 && random.IntN(2) == 0 {
				return lang.Asserted
			}
			return lang.Survived
		}}
		if conduct(t, m, time.Minute, "a")[0].Conclusion == lang.Caught {
			caught++
		}
	}
	assert.Less(t, caught, tries/100)
}

func TestASlowMomentGetsASecondChance(t *testing.T) {
	m := &model{reaches: map[int][]int{0: {1}}}
	m.ends = func(_, mutant int) lang.Ending {
		if mutant != 1 {
			return lang.Survived
		} else if m.trials == 1 {
			return lang.TimedOut
		}
		return lang.Asserted
	}
	assert.Equal(t, lang.Caught, conduct(t, m, time.Minute, "a")[0].Conclusion)
}

func TestNothingIsConcludedWithoutTimeOrAPassingFirstRun(t *testing.T) {
	m := &model{reaches: map[int][]int{0: {1}}, ends: endsWith(nil)}
	assert.Equal(t, lang.OutOfTime, conduct(t, m, -time.Second, "a")[0].Conclusion)

	m.ends = endsWith(map[int]lang.Ending{0: lang.Asserted, 1: lang.Asserted})
	assert.Empty(t, conduct(t, m, time.Minute, "a")[0].Conclusion)
}

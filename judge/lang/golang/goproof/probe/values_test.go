package probe

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

type order struct {
	lock  sync.Mutex
	cents int
	next  *order
	Tags  []string
}

func differs[T any](t *testing.T, values ...T) {
	t.Helper()
	for _, value := range values {
		assert.NotEqual(t, value, Other(value))
	}
}

func TestOtherDiffers(t *testing.T) {
	differs(t, true, false)
	differs(t, int8(127), 0, -1)
	differs(t, uint8(255), 0)
	differs(t, 0, -1, 1e300, 1e-300, math.MaxFloat64)
	differs(t, "", "a", "42")
	differs(t, []byte(nil), []byte("a"))
	differs(t, []int(nil), []int{0})
	differs(t, map[string]int(nil), map[string]int{"a": 1})
	differs(t, time.Time{}, time.Now())
	differs(t, 0, time.Hour)
	differs(t, nil, errors.New("a"))
	differs(t, nil, &order{}, &order{cents: 1})
	differs[any](t, nil, 1, "a", order{})
	differs(t, [2]int{})
}

func TestOtherKeepsPathsInTheirFolder(t *testing.T) {
	for _, path := range []string{"/home/a/cache", "/home/a b/cache", "out/build", "build", "/home/a/"} {
		other := Other(path)
		assert.Equal(t, filepath.Dir(path), filepath.Dir(other))
		assert.False(t, strings.HasPrefix(path, other))
	}
	assert.NotEmpty(t, Empty("a"))
	assert.NotContains(t, Other("the coupon has expired"), "expired")
}

func TestOtherLeavesTheOriginalLocksAndProcessesAlone(t *testing.T) {
	original := &order{cents: 1, Tags: []string{"a"}}
	original.next = original
	other := Other(original)
	assert.Equal(t, 2, other.cents)
	assert.True(t, other.lock.TryLock())
	assert.Equal(t, 1, original.cents)
	assert.Equal(t, []string{"a"}, original.Tags)
	assert.Nil(t, Other(&os.Process{Pid: 7}))
}

func choose(t *testing.T, id int32) {
	chosen = id
	t.Cleanup(func() { chosen = 0 })
}

func TestPartsChangesOneElement(t *testing.T) {
	type rate uint8
	build := func() map[rate]any {
		return Parts(map[rate]any{1: &order{cents: 5, Tags: []string{"a", "b"}}, 2: [2]int{3, 4}},
			Mutant(7), 1, Field("cents"), Mutant(8), 1, Field("Tags"), 1, Mutant(9), 2, 0)
	}
	for id, want := range map[int32]map[rate]any{
		6: {1: &order{cents: 5, Tags: []string{"a", "b"}}, 2: [2]int{3, 4}},
		7: {1: &order{cents: 6, Tags: []string{"a", "b"}}, 2: [2]int{3, 4}},
		8: {1: &order{cents: 5, Tags: []string{"a", "B_x"}}, 2: [2]int{3, 4}},
		9: {1: &order{cents: 5, Tags: []string{"a", "b"}}, 2: [2]int{4, 4}},
	} {
		choose(t, id)
		assert.Equal(t, want, build(), id)
	}
}

func TestSwitchMissesOnlyTheChosenValue(t *testing.T) {
	choose(t, 2)
	assert.Equal(t, "a", Switch("a").Case(1, "a").Case(2, "b").Tag)
	assert.NotEqual(t, "b", Switch("b").Case(1, "a").Case(2, "b").Tag)
	assert.Equal(t, []int{1}, Switch([]int{1}).Case(2, nil).Tag)
}

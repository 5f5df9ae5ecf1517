// Package probe is compiled into the tests of an experiment, and tells mutated
// code which mutant is chosen. It keeps to the language and library of Go 1.18.
package probe

import (
	"os"
	"strconv"
	"sync"
	"sync/atomic"
)

// Each build has its own values here. With the key, the variable does not hold
// a number that a test could look for in its executable.
const variable, key = "PROBE", 0

var (
	// setting is a mutant's id under the key, or the file that takes the ids reached.
	setting           = os.Getenv(variable)
	chosen, observing = readSetting()

	// recent spares hot code the lock.
	recent  [1 << 14]int32
	lock    sync.Mutex
	reached = map[int32]bool{}
	log     *os.File
)

func readSetting() (int32, bool) {
	number, err := strconv.ParseInt(setting, 10, 32)
	return int32(number) ^ key, err != nil && setting != ""
}

// On reports whether a mutant is the chosen one.
func On(id int32) bool {
	if observing {
		note(id)
	}
	return id == chosen
}

// note writes at once, since nothing tells a package that the process will end.
func note(id int32) {
	slot := &recent[int(id)%len(recent)]
	if atomic.LoadInt32(slot) == id {
		return
	}
	lock.Lock()
	defer lock.Unlock()
	if log == nil {
		log, _ = os.OpenFile(setting, os.O_WRONLY|os.O_APPEND, 0)
	}
	if !reached[id] {
		reached[id] = true
		_, _ = log.WriteString(strconv.Itoa(int(id)) + "\n") // A lost note is a mutant not tried.
	}
	atomic.StoreInt32(slot, id)
}

// Not negates a condition under a mutant.
func Not[T ~bool](id int32, condition T) bool {
	return bool(condition) != On(id)
}

// Value is another value under a mutant.
func Value[T any](id int32, value T) T {
	if On(id) {
		return Other(value)
	}
	return value
}

// Element stands for the type of a channel's values.
type Element[T any] struct{}

// Into lets an untyped constant take the type that the channel gives it.
func Into[T any](chan<- T) Element[T] { return Element[T]{} }

// Value is another value under a mutant.
func (Element[T]) Value(id int32, value T) T { return Value(id, value) }

// Recovered passes on the result of recover, and prints a sign that there was a panic.
func Recovered(value any) any {
	if value != nil {
		println("test panicked")
	}
	return value
}

// Switching is the tag of a switch on its way past the cases' mutants.
type Switching[T any] struct {
	Tag    T
	missed bool
}

// Switch starts with the real tag.
func Switch[T any](tag T) Switching[T] { return Switching[T]{Tag: tag} }

// Case changes the tag under a mutant, if it has the value.
func (s Switching[T]) Case(id int32, value T) Switching[T] {
	if (observing || id == chosen) && !s.missed && equal(s.Tag, value) && On(id) {
		return Switching[T]{Tag: Other(s.Tag), missed: true}
	}
	return s
}

func equal(a, b any) bool {
	defer func() { _ = recover() }() // Not all values can be compared.
	return a == b
}

// Package contrast fits a before and an after into a finding.
package contrast

// kept is how many characters stay at each end of a shared start.
const kept = 40

// Shorten cuts a long start that two texts share, which would leave no room for their difference.
func Shorten(before, after string) (was, is string) {
	shared := before[:SharedStart(before, after)]
	var starts []int
	for i := range shared {
		starts = append(starts, i)
	}
	if len(starts) < 3*kept {
		return before, after
	}
	head, rest := shared[:starts[kept]]+" … ", starts[len(starts)-kept]
	return head + before[rest:], head + after[rest:]
}

// SharedStart counts the bytes that two texts start with alike.
func SharedStart(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

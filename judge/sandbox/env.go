package sandbox

import (
	"os/exec"
	"slices"
)

// mergeEnv joins lists of KEY=value. The last value of a key wins.
func mergeEnv(lists ...[]string) []string {
	// A nil Env would inherit the judge's own.
	return (&exec.Cmd{Env: append([]string{}, slices.Concat(lists...)...)}).Environ()
}

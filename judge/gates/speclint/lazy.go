package speclint

import (
	"regexp"
	"sync"
)

// lazily compiles an expression on first use, to spare every command's start-up.
func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

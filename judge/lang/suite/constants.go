package suite

import (
	"net/http"
	"strconv"
	"strings"
	"sync"

	"lattice/judge/lang/suite/term"
)

// statuses holds the codes of HTTP by their squashed names, in upper case.
var statuses = sync.OnceValue(func() map[string]int {
	const last = 599
	codes := map[string]int{}
	for code := http.StatusContinue; code <= last; code++ {
		if text := http.StatusText(code); text != "" {
			codes[strings.ToUpper(squash([]string{text}))] = code
		}
	}
	return codes
})

// standard gives the value of a standard library's name for an HTTP status or method, or nil.
func standard(owner *term.Term, name string) *term.Term {
	switch {
	case owner.Op == term.OpImport && owner.Origin == "net/http":
		if method, found := strings.CutPrefix(name, "Method"); found {
			return term.String(strings.ToUpper(method))
		}
		if status, found := strings.CutPrefix(name, "Status"); found {
			return statusNamed(status)
		}
	case owner.Op == term.OpName && owner.Origin == "http" && owner.Text == "HTTPStatus":
		return statusNamed(name)
	}
	return nil
}

func statusNamed(name string) *term.Term {
	if code := statuses()[strings.ToUpper(squash([]string{name}))]; code != 0 {
		return term.Number(strconv.Itoa(code))
	}
	return nil
}

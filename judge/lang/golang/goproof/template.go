package goproof

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A template is a file with insertions, each written as mark, site, colon, text,
// mark. A site's insertions compile only together, and the file compiles without
// them, so a site that the compiler refuses can be taken out again.
type template []byte

const (
	// mark cannot occur in Go source.
	mark = "\x00"
	// importSite has the import path of the probe, which depends on the module.
	importSite = 0
	// fixedSite is never taken out.
	fixedSite = 1
)

type insertion struct {
	offset, site int
	// closes is set for text that follows the code it belongs to.
	closes bool
	text   string
}

// newTemplate nests insertions at one offset by their sites: lower ones go outside.
func newTemplate(content []byte, insertions []insertion) template {
	rank := func(i insertion) int {
		if i.closes {
			return -i.site - 1
		}
		return i.site
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Or(a.offset-b.offset, rank(a)-rank(b)) })
	var out []byte
	done := 0
	for _, i := range insertions {
		out = fmt.Appendf(out, "%s%s%d:%s%[2]s", content[done:i.offset], mark, i.site, i.text)
		done = i.offset
	}
	return append(out, content[done:]...)
}

// rendering is a template as the compiler gets it.
type rendering struct {
	source []byte
	// spans has the bytes from each site's first insertion to its last.
	spans map[int]span
}

type span struct{ start, end int }

func (t template) render(probePath string, without map[int]bool) rendering {
	r := rendering{spans: map[int]span{}}
	for i, piece := range bytes.Split(t, []byte(mark)) {
		if i%2 == 0 {
			r.source = append(r.source, piece...)
			continue
		}
		number, text, _ := strings.Cut(string(piece), ":")
		site, _ := strconv.Atoi(number)
		if without[site] {
			continue
		}
		if site == importSite {
			text += strconv.Quote(probePath)
		}
		if site > fixedSite {
			r.spans[site] = span{cmp.Or(r.spans[site].start, len(r.source)), len(r.source) + len(text)}
		}
		r.source = append(r.source, text...)
	}
	return r
}

// blame gives the innermost site around a place, or else every site.
func (r rendering) blame(line, column int) []int {
	offset := column - 1
	for text := range bytes.Lines(r.source) {
		if line--; line <= 0 {
			break
		}
		offset += len(text)
	}
	var all []int
	innermost := 0
	for site, s := range r.spans {
		all = append(all, site)
		if s.start <= offset && offset < s.end && s.start > r.spans[innermost].start {
			innermost = site
		}
	}
	if innermost == 0 {
		return all
	}
	return []int{innermost}
}

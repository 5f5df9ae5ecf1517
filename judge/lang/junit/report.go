// Package junit finds and reads the JUnit XML reports that a command writes.
package junit

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// maxText bounds what is kept of a name, a message or a trace.
const maxText = 16 << 10

// suite is the cases that stand directly in one testsuite element.
type suite struct {
	name, file, timestamp string
	cases                 []lang.Reported
	// parts are all that tells this run of the suite from another.
	parts []string
}

func (s *suite) identity() string { return lang.Fingerprint(s.parts...) }

// controls are not allowed in XML, yet reporters pass on a terminal's colours.
var controls = lazy.Regexp(`[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(27|x1[bB]);`)

func withoutControls(content []byte) []byte { return controls().ReplaceAll(content, nil) }

// parse reads up to the end of the first element, and says how many bytes that took.
// It gives nothing for XML of another kind. Entities that a document declares are refused.
func parse(content []byte) ([]*suite, int, error) {
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	suites, err := decode(decoder)
	return suites, int(decoder.InputOffset()), err
}

func decode(decoder *xml.Decoder) ([]*suite, error) {
	var r reader
	for {
		token, err := decoder.Token()
		if err != nil {
			if len(r.open) == 0 {
				return nil, nil
			}
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(r.open) == 0 && !isSuite(token.Name.Local) {
				return nil, nil
			}
			if err := r.start(token); err != nil {
				return nil, err
			}
		case xml.CharData:
			r.text(token)
		case xml.EndElement:
			if r.open = r.open[:len(r.open)-1]; len(r.open) == 0 {
				return slices.DeleteFunc(r.suites, func(s *suite) bool { return len(s.cases) == 0 }), nil
			}
		}
	}
}

func isSuite(element string) bool { return element == "testsuite" || element == "testsuites" }

type reader struct {
	open   []element
	suites []*suite
	cases  int
}

// element is an open tag, and the innermost suite.
type element struct {
	name  string
	suite *suite
	// explains is true for the tag that says why the suite's last case did not pass.
	explains bool
}

func (r *reader) start(tag xml.StartElement) error {
	if len(r.open) > lang.MaxNesting {
		return lang.ErrTooDeep
	}
	get := func(name string) string {
		i := slices.IndexFunc(tag.Attr, func(a xml.Attr) bool { return a.Name.Local == name })
		if i < 0 {
			return ""
		}
		return tag.Attr[i].Value[:min(len(tag.Attr[i].Value), maxText)]
	}
	parent := element{name: "testsuites", suite: &suite{}}
	if len(r.open) > 0 {
		parent = r.open[len(r.open)-1]
	}
	s, opened := parent.suite, element{suite: parent.suite}
	switch name := tag.Name.Local; {
	case isSuite(parent.name) && isSuite(name):
		s = &suite{name: get("name"), file: cmp.Or(get("file"), get("filepath"), s.file), timestamp: cmp.Or(get("timestamp"), s.timestamp)}
		s.parts = []string{s.name, s.timestamp, get("time")}
		opened, r.suites = element{name: name, suite: s}, append(r.suites, s)
	case isSuite(parent.name) && name == "testcase":
		c := lang.Reported{Suite: s.name, Class: get("classname"), Name: get("name"), File: cmp.Or(get("file"), s.file), Status: lang.Passed}
		c.Status = cmp.Or(statuses[strings.ToLower(get("result"))], statuses[strings.ToLower(get("status"))], c.Status)
		opened.name, s.cases, s.parts = name, append(s.cases, c), append(s.parts, c.Class, c.Name, get("time"), string(c.Status))
		r.cases++
	case parent.name == "testcase" && statuses[name] != "":
		if c := &s.cases[len(s.cases)-1]; c.Status != lang.Failed || c.Message == "" && statuses[name] == lang.Failed {
			c.Status, c.Message, opened.explains = statuses[name], get("message"), true
		}
		s.parts = append(s.parts, name)
	}
	if r.cases+len(r.suites) > lang.MaxRecords {
		return errTooMany
	}
	r.open = append(r.open, opened)
	return nil
}

var errTooMany = fmt.Errorf("there are more than %d results", lang.MaxRecords)

// statuses has the tags, and the attributes of CTest and GoogleTest, for a test that did not pass.
var statuses = map[string]lang.Status{
	"failure": lang.Failed, "error": lang.Failed, "fail": lang.Failed, "failed": lang.Failed,
	"skipped": lang.Skipped, "notrun": lang.Skipped, "disabled": lang.Skipped, "suppressed": lang.Skipped, "pending": lang.Skipped,
}

func (r *reader) text(text []byte) {
	if len(r.open) > 0 && r.open[len(r.open)-1].explains {
		cases := r.open[len(r.open)-1].suite.cases
		if c := &cases[len(cases)-1]; strings.TrimSpace(c.Trace) == "" {
			c.Trace = string(text[:min(len(text), maxText)])
		}
	}
}

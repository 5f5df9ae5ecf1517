// Package anchor finds the places in a Markdown file that a link can point at, as GitHub spells them.
package anchor

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"lattice/judge/lazy"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// Page is a Markdown file, as something to link to.
type Page struct {
	spec.Document
	// Headings has the anchor of each heading.
	Headings []string
	// Fault says why the file cannot be read.
	Fault error

	all map[string]bool
}

var (
	lines = lazy.Regexp(`^L\d+(-L?\d+)?$`)
	html  = lazy.Regexp(`(?i)<[a-z][^<>]*\s(?:id|name)\s*=\s*["']?([^"'\s>]+)`)
)

// Read fails only when read does, and not for a file that is too large or is no Markdown.
func Read(read func(string) ([]byte, error), file string) (*Page, error) {
	p := &Page{all: map[string]bool{}}
	content, err := read(file)
	if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
		return nil, err
	}
	if p.Fault = err; err == nil {
		p.Document, p.Fault = spec.ParseDocument(content)
	}
	p.numberHeadings()
	for _, match := range html().FindAllSubmatch(content, -1) {
		p.all[Slug(string(match[1]))] = true
	}
	return p, nil
}

// numberHeadings numbers a repeated heading from -1.
func (p *Page) numberHeadings() {
	repeats := map[string]int{}
	for _, line := range p.Lines {
		if line.Level == 0 {
			continue
		}
		plain := Slug(line.Text)
		anchor := plain
		for repeats[anchor] > 0 {
			anchor = fmt.Sprintf("%s-%d", plain, repeats[plain])
			repeats[plain]++
		}
		repeats[anchor]++
		p.Headings, p.all[anchor] = append(p.Headings, anchor), true
	}
}

// Has reports whether a heading, or an HTML id or name, has the anchor.
func (p *Page) Has(anchor string) bool { return p.all[Slug(anchor)] }

// IsLines reports whether an anchor names lines, which any file has.
func IsLines(anchor string) bool { return lines().MatchString(anchor) }

// Slug is the anchor of a heading: lower case, hyphens for spaces, and no punctuation or symbols.
func Slug(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '-':
			return '-'
		case unicode.In(r, unicode.Letter, unicode.Mark, unicode.Nd, unicode.Nl, unicode.Pc):
			return unicode.ToLower(r)
		default:
			return -1
		}
	}, strings.TrimSpace(heading))
}

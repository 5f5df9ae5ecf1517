// Package markdowntest reads Markdown as GitHub would, for tests.
package markdowntest

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"lattice/judge/lazy"
)

// Element is one HTML element of a rendered document.
type Element struct {
	Tag string
	// Attribute is the value of its first attribute: a link's address or a code block's language.
	Attribute string
	Text      string
}

// Page is the elements of a rendered document, in the order in which they close.
type Page []Element

var (
	gfm     = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(markup.WithUnsafe()))
	live    = lazy.Regexp(`(?im)@\w|#\d|gh-\d|://|www\.\w|/issues/\d|:tada:|\$|^\s*/lattice`)
	ourTags = strings.Fields("h2 h3 p ul li strong code pre a table thead tbody tr th td details summary sub")
)

// Inert renders source, and fails the test if it holds a control character, a
// mention, a reference, a command, or an element that is unbalanced or not ours.
func Inert(t *testing.T, source string) Page {
	t.Helper()
	require.True(t, utf8.ValidString(source), "invalid UTF-8 in %q", source)
	require.False(t, strings.ContainsFunc(source, func(r rune) bool {
		return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}), "control character in %q", source)
	require.NotContains(t, source, "<!--")

	var rendered bytes.Buffer
	require.NoError(t, gfm.Convert([]byte(source), &rendered))
	var page, open Page
	for tokens := html.NewTokenizer(&rendered); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken:
			if !slices.ContainsFunc(open, func(e Element) bool { return e.Tag == "code" }) {
				require.Empty(t, live().FindString(token.Data), "live text %q in:\n%s", token.Data, source)
			}
			for i := range open {
				open[i].Text += token.Data
			}
		case token.Type == html.EndTagToken:
			require.True(t, len(open) > 0 && open[len(open)-1].Tag == token.Data, "stray %s in:\n%s", token, source)
			page, open = append(page, open[len(open)-1]), open[:len(open)-1]
		case token.Data != "br":
			require.Contains(t, ourTags, token.Data, source)
			element := Element{Tag: token.Data}
			if len(token.Attr) > 0 {
				element.Attribute = token.Attr[0].Val
			}
			open = append(open, element)
		}
	}
	require.Empty(t, open, source)
	return page
}

// All returns the elements with a tag.
func (p Page) All(tag string) Page {
	return slices.DeleteFunc(slices.Clone(p), func(e Element) bool { return e.Tag != tag })
}

// Texts returns the text of each element with a tag.
func (p Page) Texts(tag string) []string {
	var texts []string
	for _, element := range p.All(tag) {
		texts = append(texts, element.Text)
	}
	return texts
}

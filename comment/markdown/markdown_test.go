package markdown_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/comment/markdown"
	"lattice/comment/markdown/markdowntest"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
	"lattice/judge/terminal/reporttest"
)

func TestTextStaysReadable(t *testing.T) {
	for in, want := range map[string]string{
		"AC-3 has no passing test (test_ac3_expired).": "AC-3 has no passing test (test_ac3_expired).",
		"ask (@user), see #26.":                        "ask (`@user`), see `#26`.",
		"见@user的说明":                                    "见`@user`的说明",
		"/lattice approve":                             "`/lattice` approve",
		"1. a <b> | *c*":                               `1\. a &lt;b&gt; &vert; \*c\*`,
	} {
		assert.Equal(t, want, markdown.Text(in, 100))
	}
}

func shown(texts []string) []string {
	for i := range texts {
		texts[i] = strings.ReplaceAll(texts[i], "\u2060", "")
	}
	return texts
}

func TestHostileTextIsShownAsItIs(t *testing.T) {
	hostile := reporttest.NewHostile(2)
	links := markdown.Links{RepoURL: "https://github.test/o/r", SHA: "abc"}
	for range 4000 {
		raw := hostile.Text()
		want, text, code := plain.Line(raw, 400), markdown.Text(raw, 400), markdown.Code(raw, 400)
		if want == "" {
			continue
		}
		require.LessOrEqual(t, len(text), 7*len(want))
		place := evidence.Place{File: "a.go"}
		source := markdown.Blocks(text, "### "+text, "- "+text, "**"+text+"**",
			markdown.Header("a", "b", "c", "d")+"\n"+markdown.Row(text, code, links.To(text, place), links.To(code, place)))
		page := markdowntest.Inert(t, source)
		require.Equal(t, []string{want, want}, shown(page.Texts("p")), source)
		for _, tag := range []string{"h3", "li", "strong"} {
			require.Equal(t, []string{want}, shown(page.Texts(tag)), source)
		}
		require.Equal(t, []string{want, want, want, want}, shown(page.Texts("td")), source)
		require.Len(t, page.All("a"), 2, source)
	}
}

func TestHostileLogStaysInItsFence(t *testing.T) {
	hostile := reporttest.NewHostile(3)
	for range 2000 {
		log := plain.Tail(hostile.Text(), 50, 2000).Text
		source := markdown.Folded("Log", markdown.Fence("text", log))
		require.Equal(t, []string{log + "\n"}, shown(markdowntest.Inert(t, source).Texts("pre")), source)
		require.NotContains(t, source, strings.Repeat("`", 11))
	}
}

func TestLinks(t *testing.T) {
	links := markdown.Links{RepoURL: "https://github.test/o/r/", SHA: "abc"}
	for place, want := range map[evidence.Place]string{
		{File: "a/b.go", Line: 3}:    "[x](https://github.test/o/r/blob/abc/a/b.go#L3)",
		{File: "a/spec.MD", Line: 3}: "[x](https://github.test/o/r/blob/abc/a/spec.MD?plain=1#L3)",
		{File: "a (1)/#?%券.md"}:      "[x](https://github.test/o/r/blob/abc/a%20%281%29/%23%3F%25%E5%88%B8.md)",
		{File: "../../other/repo"}:   "x",
		{File: "/etc/hosts"}:         "x",
		{}:                           "x",
	} {
		assert.Equal(t, want, links.To("x", place))
	}
}

func TestLinksReachHostileFileNames(t *testing.T) {
	hostile := reporttest.NewHostile(4)
	links := markdown.Links{RepoURL: "https://github.test/o/r", SHA: "abc"}
	for range 2000 {
		file := hostile.Text()
		if !markdown.InRepository(file) {
			continue
		}
		anchors := markdowntest.Inert(t, "At "+links.Place(evidence.Place{File: file, Line: 7})).All("a")
		require.Len(t, anchors, 1, "%q", file)
		target, err := url.Parse(anchors[0].Attribute)
		require.NoError(t, err)
		require.Equal(t, "/o/r/blob/abc/"+file+"#L7", target.Path+"#"+target.Fragment)
	}
}

func TestListRendersOnlyWhatFits(t *testing.T) {
	rendered := 0
	list := markdown.List[int]{Items: make([]int, 1000), Separator: "\n", Singular: "row", Render: func(int) string {
		rendered++
		return "123456789"
	}}
	assert.Equal(t, "123456789\n123456789\n\n998 more rows left out.", list.Within(50))
	assert.Equal(t, 3, rendered)
}

package webhook

import (
	"bytes"
	"errors"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxComment bounds the parse, which is quadratic on some input, well inside
// the time that GitHub waits for an answer.
const maxComment = 32 << 10

// plainLines returns the lines that a reader sees starting as plain text in a
// top-level paragraph. It reads the rendered page, because raw HTML can open a
// quote or a comment that Markdown's own tree does not show.
func plainLines(markdown string) ([]string, error) {
	if len(markdown) > maxComment {
		return nil, errors.New("too long")
	}
	var rendered bytes.Buffer
	converter := goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithRendererOptions(markdownhtml.WithUnsafe(), markdownhtml.WithHardWraps()),
	)
	if err := converter.Convert([]byte(markdown), &rendered); err != nil {
		return nil, err
	}
	blocks, err := html.ParseFragment(&rendered, &html.Node{Type: html.ElementNode, Data: "body", DataAtom: atom.Body})
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, block := range blocks {
		if block.DataAtom == atom.P {
			lines = append(lines, paragraphLines(block)...)
		}
	}
	return lines, nil
}

func paragraphLines(paragraph *html.Node) []string {
	var lines []string
	var line strings.Builder
	started, plain := false, false
	end := func() {
		if plain {
			lines = append(lines, line.String())
		}
		line.Reset()
		started, plain = false, false
	}
	for node := range paragraph.ChildNodes() {
		if node.DataAtom == atom.Br {
			end()
			continue
		}
		text := textOf(node)
		if !started && strings.TrimSpace(text) != "" {
			started, plain = true, node.Type == html.TextNode
		}
		line.WriteString(text)
	}
	end()
	return lines
}

func textOf(node *html.Node) string {
	if node.Type == html.TextNode {
		return node.Data
	}
	var text strings.Builder
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return text.String()
}

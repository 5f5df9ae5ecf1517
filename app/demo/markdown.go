package demo

import (
	"bytes"
	"html"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

var markdown = goldmark.New(goldmark.WithExtensions(extension.Table))

func parse(source string) ast.Node { return markdown.Parser().Parse(text.NewReader([]byte(source))) }

// plainText is what a reader sees of Markdown.
func plainText(source string) string { return textOf(parse(source), source) }

func textOf(node ast.Node, source string) string {
	var rendered bytes.Buffer
	// Rendering fails only when the writer does.
	_ = markdown.Renderer().Render(&rendered, []byte(source), node)
	// The only HTML in a cell is a line break, which the renderer leaves out.
	oneLine := strings.ReplaceAll(rendered.String(), "<!-- raw HTML omitted -->", ": ")
	return strings.TrimSpace(html.UnescapeString(bluemonday.StrictPolicy().Sanitize(oneLine)))
}

// tableRows is the text of every table's cells, without the headers.
func tableRows(source string) (rows [][]string) {
	_ = ast.Walk(parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && node.Kind() == tables.KindTableRow {
			var row []string
			for cell := node.FirstChild(); cell != nil; cell = cell.NextSibling() {
				row = append(row, textOf(cell, source))
			}
			rows = append(rows, row)
		}
		return ast.WalkContinue, nil
	})
	return rows
}

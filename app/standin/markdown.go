package standin

import (
	"bytes"
	"html/template"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

var (
	// As in GitHub's comments, line breaks are kept, and HTML is sanitised after rendering.
	markdown  = goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithHardWraps(), html.WithUnsafe()))
	sanitiser = sync.OnceValue(bluemonday.UGCPolicy)
)

func renderMarkdown(source string) (template.HTML, error) {
	var rendered bytes.Buffer
	err := markdown.Convert([]byte(source), &rendered)
	return template.HTML(sanitiser().SanitizeReader(&rendered).String()), err
}

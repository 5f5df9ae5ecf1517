package dashboard

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"sync"
	"time"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

//go:embed assets
var assets embed.FS

//go:embed templates
var sources embed.FS

// paragraphBytes is how much is shown of a criterion, a lesson or a reason.
const paragraphBytes = 2000

var tones = map[plain.Tone]string{plain.Bad: "bad", plain.Person: "person", plain.Caution: "caution", plain.Quiet: "quiet", plain.Good: "good"}

// Untrusted text goes through line, paragraph or an Excerpt. Escaping keeps
// markup out; these bound its length, and drop what would reorder the text.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line":      func(text string) string { return plain.Line(text, plain.SentenceBytes) },
		"paragraph": func(text string) string { return plain.Line(text, paragraphBytes) },
		"quote":     plain.Quote,
		"cause":     plain.Cause,
		"commit":    plain.Commit,
		"count":     plain.Count,
		"leftOut":   plain.LeftOut,
		"state":     plain.State,
		"effect":    plain.Finding,
		"status":    plain.Step,
		"note":      plain.Note,
		"duration":  plain.Duration,
		"verdict":   verdictLabel,
		"tone":      func(label plain.Label) string { return tones[label.Tone] },
		"when":      func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
	}).ParseFS(sources, "templates/*.html"))
})

func verdictLabel(verdict evidence.Verdict, partial bool) plain.Label {
	switch {
	case verdict == evidence.VerdictPass && partial:
		return plain.Label{Word: "passed in part", Tone: plain.Caution}
	case verdict == evidence.VerdictPass:
		return plain.Label{Word: "passed", Tone: plain.Good}
	case verdict == evidence.VerdictNeedsHuman:
		return plain.Label{Word: "needs a person", Tone: plain.Person}
	case verdict == evidence.VerdictFail:
		return plain.Label{Word: "failed", Tone: plain.Bad}
	default:
		return plain.Label{Word: "no verdict", Tone: plain.Bad}
	}
}

// document is a page or a file, ready to be sent or written.
type document struct {
	status      int
	contentType string
	// download is the name under which a browser saves it, instead of showing it.
	download string
	body     []byte
}

// frame is what surrounds every page.
type frame struct {
	*visit
	Title string
	// Tabs are empty on a page that only gives notice.
	Tabs []choice
}

// choice is a link or an option, among others of its kind.
type choice struct {
	Text, Value string
	Current     bool
}

// frame leads to the other sections with the same filters.
func (v *visit) frame(title, current string, selected selection) frame {
	if v.Exported {
		selected = selection{}
	}
	f := frame{visit: v, Title: title}
	for _, tab := range []struct{ text, target string }{{"Trends", trendsTarget}, {"Runs", runsTarget}, {"Specs", specsTarget}} {
		f.Tabs = append(f.Tabs, choice{tab.text, v.link(target(tab.target, selected.query())), tab.target == current})
	}
	return f
}

func page[T any](name string, content T) (document, error) {
	var html bytes.Buffer
	err := templates().ExecuteTemplate(&html, name, content)
	return document{status: http.StatusOK, contentType: "text/html; charset=utf-8", body: html.Bytes()}, err
}

// notice is a page that says why there is nothing to see, and what to do.
func (v *visit) notice(status int, name, title, detail string) (document, error) {
	notice, err := page(name, struct {
		frame
		Detail string
	}{frame{visit: v, Title: title}, detail})
	notice.status = status
	return notice, err
}

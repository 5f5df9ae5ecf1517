package rulebook

import (
	"fmt"
	"strings"

	"lattice/judge/terminal/plain"
)

// Listing is every page that a search reads.
type Listing struct {
	Pages []Listed `json:"pages"`
}

// Listed is one page. Text is given only on request.
type Listed struct {
	Path  string `json:"path"`
	Title string `json:"title"`
	Layer Layer  `json:"layer"`
	Kind  Kind   `json:"kind"`
	Text  string `json:"text,omitempty"`
}

// List leaves out the pages that others override.
func (b *Book) List(withText bool) Listing {
	listing := Listing{Pages: []Listed{}}
	for _, e := range b.Entries {
		if e.OverriddenBy != "" {
			continue
		}
		page := Listed{Path: e.Path, Title: e.Page().Title, Layer: e.Layer, Kind: e.Kind}
		if withText {
			page.Text = e.source
		}
		listing.Pages = append(listing.Pages, page)
	}
	return listing
}

// Text lists the pages for a terminal.
func (l Listing) Text() string {
	var out strings.Builder
	for _, page := range l.Pages {
		fmt.Fprintf(&out, "%s  %s\n", shown(page.Path), shown(page.Title))
		if page.Text != "" {
			fmt.Fprintf(&out, "\n%s\n\n", strings.TrimSpace(plain.Head(page.Text, len(page.Text), len(page.Text)).Text))
		}
	}
	return out.String()
}

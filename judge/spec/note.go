package spec

import "strings"

// Note is a Markdown file whose front matter and markup matter too, such as a page of knowledge.
type Note struct {
	Document
	// Fields is the front matter, by key in lower case.
	Fields map[string]Passage
	// Raw holds every line as written, without its ending.
	Raw []string
}

// ParseNote reads a note. Any error is an *Error.
func ParseNote(content []byte) (Note, error) {
	fields, body, err := read(content)
	if err != nil {
		return Note{}, err
	}
	source, err := decode(content)
	return Note{Document: body.document(), Fields: fields, Raw: strings.Split(source, "\n")}, err
}

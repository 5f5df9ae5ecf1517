package config

import (
	"bytes"
	"encoding/xml"
	"io"
	"strings"
)

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// XML reads the root element as a map, with a list for each name that is repeated. Attributes are left out.
func XML(content []byte) (*Value, error) {
	var root element
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(content, []byte("?"))))
	// The settings that matter are ASCII, whatever encoding is declared.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	decoder.Entity = xml.HTMLEntity
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	return root.value(0)
}

func (e element) value(depth int) (*Value, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	if len(e.Children) == 0 {
		return &Value{Text: strings.TrimSpace(e.Text)}, nil
	}
	fields := Map()
	for _, child := range e.Children {
		value, err := child.value(depth + 1)
		if err != nil {
			return nil, err
		}
		if earlier := fields.Get(child.XMLName.Local); earlier != nil {
			value = &Value{Items: append(earlier.Elements(), value)}
		}
		fields.Fields[child.XMLName.Local] = value
	}
	return fields, nil
}

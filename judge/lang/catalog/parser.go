package catalog

import (
	"bytes"
	"fmt"
	"sync"

	"lattice/judge/lang"
)

// MaxFileBytes is the size of the largest file that a Parser takes.
const MaxFileBytes = 4 << 20

// Parser parses each version of a file once. It is safe for concurrent use.
type Parser struct {
	mu     sync.Mutex
	parsed map[version]func() ([]*lang.Test, error)
}

type version struct{ file, id string }

// NewParser returns a Parser for one run.
func NewParser() *Parser {
	return &Parser{parsed: map[version]func() ([]*lang.Test, error){}}
}

// Tests lists a file's declarations, parents first. Callers share the values
// and must not change them. A file in an unknown language has none.
func (p *Parser) Tests(src lang.Source, file string) ([]*lang.Test, error) {
	language := languageOf(file)
	if language == nil {
		return nil, nil
	}
	key := version{file, src.ID(file)}
	p.mu.Lock()
	tests, known := p.parsed[key]
	if !known {
		tests = sync.OnceValues(func() ([]*lang.Test, error) { return parse(language, src, file) })
		p.parsed[key] = tests
	}
	p.mu.Unlock()
	return tests()
}

func parse(language *lang.Language, src lang.Source, file string) ([]*lang.Test, error) {
	content, err := src.Read(file)
	if err != nil {
		return nil, err
	}
	if len(content) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", file, MaxFileBytes>>20)
	}
	content = bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	tests, err := language.Tests(file, content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return tests, nil
}

package catalog

import (
	"bytes"
	"fmt"
	"sync"

	"lattice/judge/lang"
	"lattice/judge/memo"
)

// MaxFileBytes is the size of the largest file that a Parser takes.
const MaxFileBytes = 4 << 20

// Parser parses each version of a file once. It is safe for concurrent use, and
// its callers share what it returns.
type Parser struct {
	// Store keeps syntax trees for later runs. It may be empty.
	Store memo.Store

	mu     sync.Mutex
	parsed map[version]*parsed
}

type version struct{ file, id string }

type parsed struct {
	file  func() (*lang.File, error)
	tests func() ([]*lang.Test, error)
}

// NewParser returns a Parser for one run.
func NewParser() *Parser {
	return &Parser{parsed: map[version]*parsed{}}
}

// Parse returns nil for a file in an unknown language.
func (p *Parser) Parse(src lang.Source, file string) (*lang.File, error) {
	if languageOf(file) == nil {
		return nil, nil
	}
	return p.entry(src, file).file()
}

// Tests lists a file's declarations, parents first. A file in an unknown language has none.
func (p *Parser) Tests(src lang.Source, file string) ([]*lang.Test, error) {
	if languageOf(file) == nil {
		return nil, nil
	}
	return p.entry(src, file).tests()
}

func (p *Parser) entry(src lang.Source, file string) *parsed {
	key, language := version{file, src.ID(file)}, languageOf(file)
	p.mu.Lock()
	defer p.mu.Unlock()
	if entry := p.parsed[key]; entry != nil {
		return entry
	}
	entry := &parsed{file: sync.OnceValues(func() (*lang.File, error) { return p.parse(language, src, file) })}
	entry.tests = sync.OnceValues(func() ([]*lang.Test, error) {
		source, err := entry.file()
		if err != nil {
			return nil, err
		}
		tests, err := language.Tests(source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		return tests, nil
	})
	p.parsed[key] = entry
	return entry
}

func (p *Parser) parse(language *lang.Language, src lang.Source, file string) (*lang.File, error) {
	content, err := src.Read(file)
	if err != nil {
		return nil, err
	}
	if len(content) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", file, MaxFileBytes>>20)
	}
	content = bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	syntax, err := language.Parse(file, content, p.Store)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return &lang.File{Path: file, Content: content, Syntax: syntax}, nil
}

// Files is the parser's view of one commit.
func (p *Parser) Files(src lang.Source) lang.Files { return files{src, p} }

type files struct {
	lang.Source
	parser *Parser
}

func (f files) Parse(file string) (*lang.File, error)   { return f.parser.Parse(f.Source, file) }
func (f files) Tests(file string) ([]*lang.Test, error) { return f.parser.Tests(f.Source, file) }

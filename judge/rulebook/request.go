package rulebook

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"lattice/judge/spec"
)

// pathsOf returns a request's paths with those that its text names, sorted.
func pathsOf(r Request) []string {
	paths := []string{}
	for _, file := range r.Paths {
		paths = append(paths, path.Clean(file))
	}
	for field := range strings.FieldsFuncSeq(spec.Fold(r.Text), func(r rune) bool {
		return unicode.IsSpace(r) || r > unicode.MaxASCII || strings.ContainsRune("`'\"()[]<>,;|!?", r)
	}) {
		// A line's number, or a label, may be attached by a colon.
		for word := range strings.SplitSeq(strings.ReplaceAll(field, `\`, "/"), ":") {
			if word = strings.TrimRight(word, "."); looksLikePath(word) {
				paths = append(paths, path.Clean(word))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func looksLikePath(word string) bool {
	ending := strings.TrimPrefix(path.Ext(word), ".")
	named := len(word) > len("e.g") && ending != "" && unicode.IsLower(rune(ending[0]))
	return !path.IsAbs(word) && (named || strings.Contains(word, "/") && strings.ContainsFunc(word, unicode.IsLower))
}

// TextOfSpec is what a spec says of its work. It leaves out the headings that every spec has,
// what is declared out of scope, and the Context Basis, which would select whatever it cites.
func TextOfSpec(s *spec.Spec) string {
	if s.YAML != nil {
		return s.YAML.Source
	}
	texts := []string{s.ID}
	skipped := 0
	for _, line := range s.Lines {
		if isHeading(line) && (skipped == 0 || line.Level <= skipped) {
			key := headingKey(line.Text)
			if skipped = 0; !line.Title && (excludes(key) || startsWithAny(key, "context basis", "上下文依据")) {
				skipped = line.Level
			}
		}
		text := textOf(line)
		label, _, _ := strings.Cut(spec.Fold(text), ":")
		switch {
		case skipped > 0, line.Cells != nil && line.Header == nil, excludes(spec.Words(label)):
		case line.Title:
			texts = append(texts, text, text)
		case line.Level == 0 || line.Level > 2:
			texts = append(texts, text)
		}
	}
	return strings.Join(append(texts, s.Scope...), "\n")
}

func digest(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }

func (b *Book) fingerprints(r Request, s Selection) Fingerprints {
	// Neither value holds anything that cannot be encoded.
	request, _ := json.Marshal(r)
	output, _ := json.Marshal(s)
	input := sha256.New()
	input.Write(request)
	var record []byte
	for _, e := range b.Entries {
		record = append(append(record[:0], e.Path...), e.sum[:]...)
		input.Write(record)
	}
	return Fingerprints{Input: fmt.Sprintf("sha256:%x", input.Sum(nil)), Output: digest(string(output))}
}

// Package logs keeps secrets out of the service's log, and ties each line to its cause.
package logs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"lattice/judge/evidence"
)

// shapes are the forms in which the service's own credentials travel. The first
// group of a match, if it has one, stays.
var shapes = sync.OnceValue(func() (all []*regexp.Regexp) {
	for _, shape := range []string{
		// GitHub promises no length of its tokens.
		`gh[opsur]_[\w.-]+`,
		`v1\.[0-9a-f]{40}`,
		// A JSON web token, and "x-access-token:" as Basic authentication encodes it.
		`eyJ[\w-]+\.[\w-]+\.[\w-]*`,
		`eC1hY2Nlc3MtdG9rZW46[\w+/=]*`,
		`-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?-----END [A-Z ]*PRIVATE KEY-----|.*)`,
		`(uthorization["']?: ?\[?["']?\w+ )[^\s"'\]]+`,
		`(code=|code_verifier=|_secret=|_token=)[^\s&"']+`,
		`(password ?= ?)(?:'(?:\\.|[^'])*'|[^\s&"]+)`,
	} {
		all = append(all, regexp.MustCompile(shape))
	}
	return all
})

var urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^\s:/@]*:)[^\s/]+@`) })

// Secrets conceals known values, and all that has the shape of a credential.
type Secrets struct{ values *strings.Replacer }

// NewSecrets ignores empty values.
func NewSecrets(values ...string) Secrets {
	var forms, pairs []string
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			forms = append(forms, value, url.QueryEscape(value))
		}
	}
	// One secret can start with another.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, form := range forms {
		pairs = append(pairs, form, evidence.Concealed)
	}
	return Secrets{strings.NewReplacer(pairs...)}
}

// Conceal returns text without its secrets.
func (s Secrets) Conceal(text string) string {
	for _, shape := range shapes() {
		text = shape.ReplaceAllString(text, "${1}"+evidence.Concealed)
	}
	return s.values.Replace(urlPassword().ReplaceAllString(text, "${1}"+evidence.Concealed+"@"))
}

// Writer takes zerolog's lines, and passes them on as valid JSON without secrets.
func (s Secrets) Writer(out io.Writer) io.Writer { return concealer{s, out} }

type concealer struct {
	Secrets
	out io.Writer
}

// Write works on decoded strings, since escapes can hide a secret from a search.
func (c concealer) Write(line []byte) (int, error) {
	var clean []byte
	decoder, copied := json.NewDecoder(bytes.NewReader(line)), int64(0)
	for {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			clean = append(append(clean, line[copied:start]...), c.Conceal(string(line[start:]))...)
			break
		}
		text, _ := token.(string)
		if concealed := c.Conceal(text); concealed != text {
			quoted, _ := json.Marshal(concealed)
			start += int64(bytes.IndexByte(line[start:], '"'))
			clean, copied = append(append(clean, line[copied:start]...), quoted...), decoder.InputOffset()
		}
	}
	if _, err := c.out.Write(clean); err != nil {
		return 0, err
	}
	return len(line), nil
}

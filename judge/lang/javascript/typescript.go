package javascript

import (
	"bytes"

	"lattice/judge/lang"
	"lattice/judge/memo"
)

// parseTypeScript makes up for a gap in the grammar. Where a file has no
// semicolons, it takes a call signature that opens a line with <T> for type
// arguments of the line above. Such a line then gets a semicolon in its
// indent, which moves nothing, if that makes the whole file parse.
func parseTypeScript(content []byte, store memo.Store) (lang.Syntax, error) {
	syntax, err := typeScript.Parse(content, store)
	if err != nil || !syntax.HasErrors() {
		return syntax, err
	}
	separated := bytes.Clone(content)
	var above []byte
	for line := range bytes.Lines(separated) {
		code := bytes.TrimSpace(line)
		if len(code) == 0 {
			continue
		}
		continues := len(above) == 0 || bytes.ContainsAny(above[len(above)-1:], "(,=;|&:?") || bytes.HasSuffix(above, []byte("=>"))
		if code[0] == '<' && line[0] != '<' && !continues {
			line[0] = ';'
		}
		above = code
	}
	if !bytes.Equal(separated, content) {
		if repaired, err := typeScript.Parse(separated, store); err == nil && !repaired.HasErrors() {
			return repaired, nil
		}
	}
	return syntax, nil
}

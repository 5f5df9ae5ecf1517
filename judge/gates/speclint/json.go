package speclint

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/spec"
)

var (
	jsonComment = gate.Rule{Code: "spec-json-comment", Doc: "A line of a json block is a // comment."}
	jsonInvalid = gate.Rule{Code: "spec-json-invalid", Doc: "A json block holds invalid JSON (advice)."}
)

func checkJSON(s *spec.Spec) []evidence.Finding {
	var findings []evidence.Finding
	for _, block := range s.Code {
		if block.Language != "json" {
			continue
		}
		found := checkJSONComments(s.Path, block.Passage)
		if len(found) == 0 {
			found = checkJSONSyntax(s.Path, block.Passage)
		}
		findings = append(findings, found...)
	}
	return findings
}

func checkJSONComments(file string, block spec.Passage) []evidence.Finding {
	var findings []evidence.Finding
	for i, line := range strings.Split(block.Text, "\n") {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "//") {
			findings = append(findings, fail(jsonComment, file, block.Line+i, text{
				Message:  "A JSON example has a comment",
				Expected: "JSON, which has no comments",
				Seen:     excerpt(line),
				Next:     "Move the comment out of the block, or label the block jsonc.",
				Subject:  line,
			}))
		}
	}
	return findings
}

// checkJSONSyntax allows several values in a block, such as a request and its answer.
func checkJSONSyntax(file string, block spec.Passage) []evidence.Finding {
	decoder := json.NewDecoder(strings.NewReader(block.Text))
	var err error
	for err == nil {
		err = decoder.Decode(new(json.RawMessage))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	valid := strings.TrimRight(block.Text, "\n")
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		valid = valid[:min(len(valid), max(0, int(syntax.Offset)-1))]
	}
	return []evidence.Finding{advise(fail(jsonInvalid, file, block.Line+strings.Count(valid, "\n"), text{
		Message:  "A JSON example is not valid",
		Expected: "valid JSON",
		Seen:     err.Error(),
		Next:     "Correct the example, or label the block text.",
	}))}
}

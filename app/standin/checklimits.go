package standin

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
)

const (
	maxOutputBytes           = 65535
	maxAnnotationBytes       = 64 << 10
	maxAnnotationsPerRequest = 50
	maxButtons               = 3
)

// checkLimits reports everything for which GitHub refuses a check run request.
func checkLimits(request github.CreateCheckRunOptions) error {
	problems := []error{
		oneOf("status", request.Status, "queued", "in_progress", completed),
		oneOf("conclusion", request.Conclusion, "action_required", "cancelled", "failure", "neutral", "skipped", "success", "timed_out"),
		demand(request.Conclusion != nil || (request.GetStatus() != completed && request.CompletedAt == nil), "a completed run needs a conclusion"),
		atMost("actions", len(request.Actions), maxButtons, "items"),
	}
	for _, action := range request.Actions {
		if action == nil {
			return errors.New("an action cannot be null")
		}
		problems = append(problems,
			demand(action.Label != "" && action.Description != "" && action.Identifier != "", "an action needs a label, a description and an identifier"),
			characters("label", action.Label, 20),
			characters("description", action.Description, 40),
			characters("identifier", action.Identifier, 20),
		)
	}
	if output := request.Output; output != nil {
		problems = append(problems,
			demand(output.Title != nil && output.Summary != nil, "output needs a title and a summary"),
			atMost("summary", len(output.GetSummary()), maxOutputBytes, "bytes"),
			atMost("text", len(output.GetText()), maxOutputBytes, "bytes"),
			atMost("annotations", len(output.Annotations), maxAnnotationsPerRequest, "items"),
		)
		problems = append(problems, each(output.Annotations, checkAnnotation)...)
	}
	return errors.Join(problems...)
}

func checkAnnotation(a *github.CheckRunAnnotation) error {
	if a.GetPath() == "" || a.GetMessage() == "" {
		return errors.New("an annotation needs a path and a message")
	}
	return errors.Join(
		oneOf("annotation_level", new(a.GetAnnotationLevel()), "notice", "warning", "failure"),
		demand(a.GetStartLine() >= 1 && a.GetEndLine() >= a.GetStartLine(), "an annotation needs 1 <= start_line <= end_line"),
		demand(a.GetStartLine() == a.GetEndLine() || (a.StartColumn == nil && a.EndColumn == nil), "an annotation of several lines cannot have columns"),
		atMost("message", len(a.GetMessage()), maxAnnotationBytes, "bytes"),
		atMost("raw_details", len(a.GetRawDetails()), maxAnnotationBytes, "bytes"),
		characters("title", a.GetTitle(), 255),
	)
}

func demand(holds bool, rule string) error {
	if holds {
		return nil
	}
	return errors.New(rule)
}

func oneOf(field string, value *string, allowed ...string) error {
	return demand(value == nil || slices.Contains(allowed, *value), fmt.Sprintf("%s must be one of %v", field, allowed))
}

func atMost(field string, size, limit int, unit string) error {
	return demand(size <= limit, fmt.Sprintf("%s has %d %s, and at most %d are allowed", field, size, unit, limit))
}

func characters(field, value string, limit int) error {
	return atMost(field, utf8.RuneCountInString(value), limit, "characters")
}

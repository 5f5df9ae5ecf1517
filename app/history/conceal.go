package history

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/lazy"
)

var (
	secretName = lazy.Regexp(`(?i)(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY)(_|$)|_(KEY|PASS|PAT|AUTH)$`)
	// Each shape starts with fixed text, which keeps the search of a long log quick.
	// The first group of a match, if it has one, stays.
	secretShapes = []*regexp.Regexp{
		regexp.MustCompile(`gh[pousr]_[A-Za-z0-9_.-]{30,}`),
		regexp.MustCompile(`github_pat_\w{30,}`),
		regexp.MustCompile(`npm_[A-Za-z0-9]{36}`),
		regexp.MustCompile(`xox[abprs]-[\w-]{10,}`),
		regexp.MustCompile(`AKIA[A-Z0-9]{16}`),
		regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?-----END [A-Z ]*PRIVATE KEY-----|[\w+/=\s]*)`),
		// A plain word, as in a test named "needs Authorization: Bearer token", is no secret.
		regexp.MustCompile(`(uthorization["']?: ?\[?["']?(?i:Bearer|Basic|Token) )(?:[a-z]{16}|[a-z]*(?:[A-Z0-9_=+/~%]|[.:-]\w))[^\s"'\]]*`),
	}
	urlPassword = lazy.Regexp(`(://[^\s:/@]*:)[^\s/@]+@`)
)

// Conceal returns a report without secrets in what it has from commands: the
// values of the environment's variables that are named like one, and text in
// the shape of a well-known kind.
func Conceal(report evidence.Report, environment []string) evidence.Report {
	values := secretValues(environment)
	for _, text := range detachTexts(&report) {
		for _, value := range values {
			*text = strings.ReplaceAll(*text, value, evidence.Concealed)
		}
		for _, shape := range secretShapes {
			*text = shape.ReplaceAllString(*text, "${1}"+evidence.Concealed)
		}
		*text = urlPassword().ReplaceAllString(*text, "${1}"+evidence.Concealed+"@")
	}
	return report
}

// detachTexts gives a report its own copy of all that a command can have
// printed, test names included, and points at it.
func detachTexts(report *evidence.Report) []*string {
	texts := []*string{&report.Headline, &report.LoopState.FailureSummary}
	for step := range detached(&report.Steps) {
		texts = append(texts, &step.Log, &step.Output, &step.Summary, &step.Command, &step.Note, &step.Unchecked)
		if step.Review != nil {
			step.Review = new(*step.Review)
			for finding := range detached(&step.Review.Findings) {
				texts = append(texts, &finding.Issue, &finding.Reference)
			}
		}
	}
	for finding := range detached(&report.Findings) {
		texts = append(texts, &finding.Message, &finding.Expected, &finding.Seen, &finding.Next)
	}
	for criterion := range detached(&report.Criteria) {
		for test := range detached(&criterion.Tests) {
			texts = append(texts, &test.Name)
		}
		for proof := range detached(&criterion.Evidence) {
			texts = append(texts, &proof.Test, &proof.Text)
		}
	}
	for gate := range detached(&report.Gates) {
		for finding := range detached(&gate.Findings) {
			if finding.Test != nil {
				finding.Test = new(*finding.Test)
				texts = append(texts, finding.Test)
			}
		}
	}
	for attempt := range detached(&report.Attempts) {
		for failure := range detached(&attempt.Failures) {
			texts = append(texts, &failure.Message)
		}
	}
	if report.Error != nil {
		report.Error = new(*report.Error)
		texts = append(texts, &report.Error.Message)
	}
	return texts
}

// detached replaces a slice with a copy, and yields the address of each item in it.
func detached[T any](items *[]T) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		*items = slices.Clone(*items)
		for i := range *items {
			if !yield(&(*items)[i]) {
				return
			}
		}
	}
}

// secretValues puts the longest first, since one can hold another. Short ones, such as "true", are no secrets.
func secretValues(environment []string) []string {
	const shortest = 8
	var values []string
	for _, entry := range environment {
		if name, value, _ := strings.Cut(entry, "="); secretName().MatchString(name) && len(strings.TrimSpace(value)) >= shortest {
			values = append(values, strings.TrimSpace(value))
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return values
}

// LogsOf returns the logs of a report that was just made.
func LogsOf(report evidence.Report) []Log {
	var logs []Log
	for _, step := range report.Steps {
		if step.Log != "" {
			logs = append(logs, Log{step.Name, step.Log})
		}
	}
	return logs
}

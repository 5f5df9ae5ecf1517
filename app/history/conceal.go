package history

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/evidence"
)

const concealed = "[secret]"

var (
	secretName = regexp.MustCompile(`(?i)(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY)(_|$)|_(KEY|PASS|PAT|AUTH)$`)
	// Each shape starts with fixed text, which keeps the search of a long log quick.
	// The first group of a match, if it has one, stays.
	secretShapes = []*regexp.Regexp{
		regexp.MustCompile(`gh[pousr]_[A-Za-z0-9_.-]{30,}`),
		regexp.MustCompile(`github_pat_\w{30,}`),
		regexp.MustCompile(`npm_[A-Za-z0-9]{36}`),
		regexp.MustCompile(`xox[abprs]-[\w-]{10,}`),
		regexp.MustCompile(`AKIA[A-Z0-9]{16}`),
		regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?-----END [A-Z ]*PRIVATE KEY-----|[\w+/=\s]*)`),
		regexp.MustCompile(`(uthorization: (?:Bearer|Basic|[Tt]oken) )\S+`),
	}
	urlPassword = regexp.MustCompile(`(://[^\s:/@]*:)[^\s/@]+@`)
)

// Conceal returns a report without secrets in what it has from commands: the
// values of the environment's variables that are named like one, and text in
// the shape of a well-known kind.
func Conceal(report evidence.Report, environment []string) evidence.Report {
	report.Steps, report.Findings, report.Attempts = slices.Clone(report.Steps), slices.Clone(report.Findings), slices.Clone(report.Attempts)
	texts := []*string{&report.Headline, &report.LoopState.FailureSummary}
	for i := range report.Steps {
		step := &report.Steps[i]
		texts = append(texts, &step.Log, &step.Summary, &step.Command, &step.Note)
	}
	for i := range report.Findings {
		texts = append(texts, &report.Findings[i].Message, &report.Findings[i].Expected, &report.Findings[i].Seen, &report.Findings[i].Next)
	}
	for i := range report.Attempts {
		failures := slices.Clone(report.Attempts[i].Failures)
		report.Attempts[i].Failures = failures
		for j := range failures {
			texts = append(texts, &failures[j].Message)
		}
	}
	if report.Error != nil {
		report.Error = new(*report.Error)
		texts = append(texts, &report.Error.Message)
	}
	values := secretValues(environment)
	for _, text := range texts {
		for _, value := range values {
			*text = strings.ReplaceAll(*text, value, concealed)
		}
		for _, shape := range secretShapes {
			*text = shape.ReplaceAllString(*text, "${1}"+concealed)
		}
		*text = urlPassword.ReplaceAllString(*text, "${1}"+concealed+"@")
	}
	return report
}

// secretValues puts the longest first, since one can hold another. Short ones, such as "true", are no secrets.
func secretValues(environment []string) []string {
	const shortest = 8
	var values []string
	for _, entry := range environment {
		if name, value, _ := strings.Cut(entry, "="); secretName.MatchString(name) && len(strings.TrimSpace(value)) >= shortest {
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

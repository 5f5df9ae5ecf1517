package knowledge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lattice/judge/evidence"
	"lattice/judge/lazy"
	"lattice/judge/spec"
	"lattice/judge/terminal/plain"
)

// Trigger describes the failures that a lesson is about. Every part that is set must hold.
type Trigger struct {
	Rule, Step string
	// File is a path, a folder or a glob.
	File string
	// Message and Output are phrases, compared by their words and without numbers.
	Message, Output string
}

const (
	triggerLabel = "Cited when"
	maxTriggers  = 5
)

type triggerPart struct {
	name  string
	value *string
}

func (t *Trigger) parts() []triggerPart {
	return []triggerPart{{"rule", &t.Rule}, {"step", &t.Step}, {"file", &t.File}, {"message", &t.Message}, {"output", &t.Output}}
}

// String is the form that ParseTrigger reads.
func (t Trigger) String() string {
	var parts []string
	for _, part := range t.parts() {
		if *part.value != "" {
			parts = append(parts, part.name+" "+code(*part.value))
		}
	}
	return strings.Join(parts, ", ")
}

var condition = lazy.Regexp("(\\w+)[ :=]+(?:`([^`]+)`|\"([^\"]+)\"|([^\\s,`\"]+))")

// ParseTrigger reads conditions such as: rule `route-drift`, file `api/**`.
func ParseTrigger(text string) (Trigger, error) {
	var t Trigger
	parts, folded := t.parts(), spec.Fold(text)
	for _, match := range condition().FindAllStringSubmatch(folded, -1) {
		i := slices.IndexFunc(parts, func(p triggerPart) bool { return strings.EqualFold(p.name, match[1]) })
		if i < 0 || *parts[i].value != "" {
			t = Trigger{}
			break
		}
		*parts[i].value = strings.TrimSpace(match[2] + match[3] + match[4])
	}
	if t == (Trigger{}) || spec.Words(condition().ReplaceAllString(folded, "")) != "" {
		return Trigger{}, fmt.Errorf("cannot read the condition %q: give rule, step, file, message or output, each at most once and with a value in backticks", plain.Line(text, maxValue))
	}
	return t, nil
}

func (t Trigger) holds(f *failure) bool {
	return (t.Rule == "" || strings.EqualFold(t.Rule, f.Rule)) && (t.Step == "" || strings.EqualFold(t.Step, f.Step)) &&
		(t.File == "" || covers(t.File, f.File)) &&
		(t.Message == "" || f.message.has(phraseOf(t.Message))) && (t.Output == "" || f.output.has(phraseOf(t.Output)))
}

func covers(pattern, file string) bool {
	pattern, file = strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/"), spec.Fold(file)
	matched, _ := doublestar.Match(pattern, file)
	return file != "" && (matched || strings.HasPrefix(file+"/", pattern+"/"))
}

// The rules whose code says nothing of a failure's cause.
var (
	toldByMessage = []string{"diagnostic", "test-failed", "test-flaky", "test-red-on-base"}
	toldByOutput  = []string{"command-failed", "command-asks", "setup-failed", "plugin-drift", "plugin-asks", "plugin-broken"}
)

// triggersOf describes findings narrowly. A person can widen the result.
func triggersOf(findings []evidence.Finding) []Trigger {
	var triggers []Trigger
	for _, f := range findings {
		t := Trigger{Rule: f.Rule}
		switch line := telltale(f.Seen); {
		case f.Rule == "criterion-failing" && slices.ContainsFunc(triggers, func(t Trigger) bool { return t.Rule == "test-failed" }):
			// It restates that test's failure, and would fit any other of the spec.
			continue
		case slices.Contains(toldByOutput, f.Rule) && line != "":
			t.Output = line
		case slices.Contains(toldByMessage, f.Rule) || f.File == "":
			// A later failure is matched before its secrets are concealed.
			t.Message = wholeWords(slices.MaxFunc(strings.Split(f.Message, evidence.Concealed), func(a, b string) int { return len(a) - len(b) }))
		default:
			t.File = f.File
		}
		if len(triggers) < maxTriggers && !slices.Contains(triggers, t) {
			triggers = append(triggers, t)
		}
	}
	return triggers
}

// widened frees the triggers of a drift from its file, when the lesson takes no word
// from that drift's line of the summary: a spec drifts once, and the next one anew.
func widened(triggers []Trigger, lesson, summary string) (result []Trigger) {
	said := phraseOf(lesson).terms()
	for _, t := range triggers {
		general := false
		for line := range strings.Lines(summary) {
			if finding, found := strings.CutPrefix(line, "["+t.Rule+"] "); found && strings.HasSuffix(t.Rule, "-drift") {
				particulars := phraseOf(finding).terms().without(phraseOf(t.Rule + " column api").terms())
				if general = said.shared(particulars) == 0; !general {
					break
				}
			}
		}
		if general {
			t.File = ""
		}
		if !slices.Contains(result, t) {
			result = append(result, t)
		}
	}
	return result
}

// outputTriggers describes a failure of which only a step, its spec and its output are known.
func outputTriggers(step, specFile, output string) (triggers []Trigger) {
	if line := telltale(output); line != "" {
		triggers = append(triggers, Trigger{Step: step, Output: line})
	}
	if specFile != "" {
		triggers = append(triggers, Trigger{Step: step, File: specFile})
	}
	return triggers
}

var (
	complaint = lazy.Regexp(`(?i)error|fail|fatal|panic|exception|cannot|not found|no such|denied|refused|missing|错误|失败|无法|异常|缺少`)
	// volatile is what differs between two runs of one failure: absolute paths, hashes, times, durations and secrets.
	volatile = lazy.Regexp(`(?:^|\s)/\S+/\S+|\b(?:0x)?[0-9a-f]{8,}\b|\b\d+T\d+\S*|\(?\b[\d.]+ ?m?s\b\)?|` + regexp.QuoteMeta(evidence.Concealed))
)

// telltale picks what best identifies a failure in a command's output: the
// first complaint that says something particular, or else the last such line.
func telltale(output string) (last string) {
	for line := range strings.Lines(output) {
		best, most := "", 0
		for _, piece := range volatile().Split(plain.Line(line, 4*maxValue), -1) {
			if count := len(phraseOf(piece).terms()); count > most {
				best, most = wholeWords(strings.Trim(piece, " -:")), count
			}
		}
		if most < 2 && !identifier().MatchString(best) || most == 0 || strings.HasPrefix(line, "make") {
			continue
		}
		if last = best; complaint().MatchString(line) {
			break
		}
	}
	return last
}

// wholeWords shortens text to fit a trigger, which half a word would keep from matching.
func wholeWords(text string) string {
	const limit = 200
	line, cut := strings.CutSuffix(plain.Line(text, limit), "…")
	if i := strings.LastIndexByte(line, ' '); cut && i > limit/2 {
		return line[:i]
	}
	return line
}

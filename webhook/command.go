package webhook

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// Verb is the word after /lattice.
type Verb string

// The verbs.
const (
	Rerun    Verb = "rerun"
	Escalate Verb = "escalate"
	Approve  Verb = "approve"
	Learn    Verb = "learn"
	Help     Verb = "help"
)

const (
	prefix      = "/lattice"
	maxCommands = 50
	maxReason   = 500
)

// Command is one /lattice line.
type Command struct {
	// Verb is empty when Mistake is set.
	Verb    Verb   `json:"verb,omitempty"`
	Finding string `json:"finding,omitempty"`
	Reason  string `json:"reason,omitempty"`
	// Lesson is one line of text, as its writer typed it.
	Lesson string `json:"lesson,omitempty"`
	// Mistake is Markdown that says what is wrong. It quotes nothing of the comment.
	Mistake string `json:"mistake,omitempty"`
}

// Commands returns the commands of a comment: the lines of plain text that
// start with /lattice.
func Commands(markdown string) []Command {
	markdown = strings.TrimPrefix(markdown, "\uFEFF")
	if !slices.ContainsFunc(strings.Split(markdown, "\n"), addressed) {
		return nil
	}
	lines, err := plainLines(markdown)
	if err != nil {
		return []Command{{Mistake: "That comment is too long or too deeply nested to read. Put the command in a comment of its own."}}
	}
	var commands []Command
	lessons := lessonsIn(markdown)
	for _, line := range lines {
		if _, isLesson := cutLearn(line); isLesson {
			commands = append(commands, lessons.command(line))
		} else if addressed(line) {
			commands = append(commands, readCommand(strings.Fields(line)[1:]))
		}
	}
	if len(commands) > maxCommands {
		return []Command{{Mistake: fmt.Sprintf("One comment can hold %d commands at most, so none of these was run.", maxCommands)}}
	}
	return commands
}

func addressed(line string) bool {
	for word := range strings.FieldsSeq(line) {
		return keyword(word) == prefix
	}
	return false
}

// keyword overlooks letter case, full-width forms and closing punctuation.
func keyword(word string) string {
	return strings.TrimRightFunc(strings.ToLower(norm.NFKC.String(word)), unicode.IsPunct)
}

func readCommand(words []string) Command {
	if len(words) == 0 {
		return Command{Verb: Help}
	}
	verb, arguments := Verb(keyword(words[0])), words[1:]
	switch {
	case verb == Escalate:
		return Command{Verb: verb, Reason: reason(arguments)}
	case verb == Help, len(arguments) == 0 && (verb == Rerun || verb == Approve):
		return Command{Verb: verb}
	case verb == Rerun:
		return Command{Mistake: "`/lattice rerun` takes nothing after it."}
	case verb == Approve && len(arguments) == 1:
		return Command{Mistake: "A waiver needs a reason: `/lattice approve FINDING reason`. To clear what needs a person, write `/lattice approve` alone."}
	case verb == Approve:
		return Command{Verb: verb, Finding: keyword(arguments[0]), Reason: reason(arguments[1:])}
	}
	distance := func(known Verb) int { return levenshtein.ComputeDistance(string(verb), string(known)) }
	if nearest := slices.MinFunc([]Verb{Rerun, Escalate, Approve, Learn, Help}, func(a, b Verb) int { return distance(a) - distance(b) }); distance(nearest) <= 2 {
		return Command{Mistake: fmt.Sprintf("That is not a command. Did you mean `/lattice %s`?", nearest)}
	}
	return Command{Mistake: "That is not a command. `/lattice help` lists them."}
}

func reason(words []string) string {
	return fmt.Sprintf("%.*s", maxReason, strings.Join(words, " "))
}

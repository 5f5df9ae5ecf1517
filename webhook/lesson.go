package webhook

import (
	"slices"
	"strings"

	"lattice/judge/knowledge"
)

// cutLearn returns what follows /lattice learn in a line.
func cutLearn(line string) (lesson string, found bool) {
	words := strings.Fields(line)
	if !addressed(line) || len(words) < 2 {
		return "", false
	}
	// Chinese puts no space after a colon.
	verb, rest := words[1], words[2:]
	if i := strings.IndexAny(verb, ":："); i > 0 {
		verb, rest = verb[:i], slices.Insert(rest, 0, strings.TrimLeft(verb[i:], ":："))
	}
	return strings.TrimSpace(strings.Join(rest, " ")), Verb(keyword(verb)) == Learn
}

// typedLessons holds lessons as they were typed, where List<T> and `code` are
// still whole, by the words that their first line is rendered as.
type typedLessons map[string][]string

func wordsOf(line string) string { return strings.Join(strings.Fields(line), " ") }

// lessonsIn takes each lesson to the end of its paragraph, or to the next command.
func lessonsIn(markdown string) typedLessons {
	lessons, lines := typedLessons{}, strings.Split(markdown, "\n")
	for i, line := range lines {
		first, found := cutLearn(line)
		if !found {
			continue
		}
		rest := lines[i+1:]
		if end := slices.IndexFunc(rest, func(l string) bool { return strings.TrimSpace(l) == "" || addressed(l) }); end >= 0 {
			rest = rest[:end]
		}
		if rendered, _ := plainLines(line); len(rendered) > 0 {
			key := wordsOf(rendered[0])
			lessons[key] = append(lessons[key], wordsOf(first+" "+strings.Join(rest, " ")))
		}
	}
	return lessons
}

// command reads a line that was rendered as /lattice learn.
func (t typedLessons) command(rendered string) Command {
	lesson, _ := cutLearn(rendered)
	if key := wordsOf(rendered); len(t[key]) > 0 {
		lesson, t[key] = t[key][0], t[key][1:]
	}
	if err := knowledge.CheckLesson(lesson); err != nil {
		return Command{Mistake: "Nothing was learnt, since " + err.Error() + ". Write `/lattice learn LESSON`, in one paragraph."}
	}
	return Command{Verb: Learn, Lesson: lesson}
}

package knowledge

import (
	"fmt"
	"strings"

	"lattice/judge/terminal/plain"
)

// Commands is a shell script with which a reviewer adds the draft, and a lesson in plain text, by hand.
func (d Draft) Commands(lesson, reviewer string) string {
	name := quoted(slug(d.RunID))
	draft := []string{"lattice learn draft " + name, "--lesson=" + quoted(lesson)}
	for _, flag := range [][2]string{{"source", d.Origin}, {"category", d.Category}, {"action", d.Action}} {
		if flag[1] != "" {
			draft = append(draft, "--"+flag[0]+"="+quoted(flag[1]))
		}
	}
	for _, trigger := range d.Triggers {
		draft = append(draft, "--when="+quoted(trigger.String()))
	}
	return fmt.Sprintf("%s &&\nlattice learn review approve %s --reviewer=%s --reason='given on the pull request' &&\nlattice learn promote %[2]s",
		strings.Join(draft, " \\\n  "), name, quoted(reviewer))
}

// quoting keeps to single quotes, since a terminal expands ! inside double
// ones. It also splits what a comment's code block cannot show unchanged.
var quoting = strings.NewReplacer(`'`, `'\''`, "<!--", "<!''--", "```", "```''")

func quoted(text string) string { return "'" + quoting.Replace(plain.Line(text, 4*MaxLesson)) + "'" }

package terminal

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"lattice/judge/terminal/plain"
)

var looks = map[plain.Tone]struct {
	mark  string
	style ansi.Style
}{
	plain.Bad:     {"✗", ansi.Style{}.ForegroundColor(ansi.Red)},
	plain.Person:  {"?", ansi.Style{}.ForegroundColor(ansi.Magenta)},
	plain.Caution: {"!", ansi.Style{}.ForegroundColor(ansi.Yellow)},
	plain.Quiet:   {"-", ansi.Style{}.Faint()},
	plain.Good:    {"✓", ansi.Style{}.ForegroundColor(ansi.Green)},
}

func (p *Printer) mark(tone plain.Tone) string { return p.paint(tone, looks[tone].mark) }

func (p *Printer) paint(tone plain.Tone, text string) string {
	return p.styled(looks[tone].style, text)
}

func (p *Printer) bold(text string) string { return p.styled(ansi.Style{}.Bold(), text) }

func (p *Printer) styled(style ansi.Style, text string) string {
	if !p.options.Color {
		return text
	}
	return style.Styled(text)
}

// pad counts columns, of which a Chinese character takes two.
func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

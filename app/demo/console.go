package demo

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/fatih/color"
	"github.com/rs/zerolog"

	"lattice/app/standin"
)

const indent = "    "

// console writes to the terminal, which it shares with the service's warnings.
type console struct {
	out     io.Writer
	colored bool
}

func newConsole(options Options) *console {
	return &console{out: zerolog.SyncWriter(options.Out), colored: options.Color}
}

func (c *console) logger() zerolog.Logger {
	return zerolog.New(zerolog.ConsoleWriter{Out: c.out, NoColor: !c.colored}).Level(zerolog.WarnLevel).With().Timestamp().Logger()
}

func (c *console) paint(text string, attributes ...color.Attribute) string {
	if !c.colored {
		return text
	}
	brush := color.New(attributes...)
	brush.EnableColor()
	return brush.Sprint(text)
}

func (c *console) say(text string) { fmt.Fprintln(c.out, text) }

func (c *console) heading(text string) { c.say("\n" + c.paint(text, color.Bold)) }

func (c *console) detail(text string) { c.say(indent + strings.ReplaceAll(text, "\n", "\n"+indent)) }

func (c *console) aside(text string) { c.detail(c.paint(text, color.Faint)) }

func (c *console) check(run standin.CheckRun) {
	mark, tone := "✗", color.FgRed
	switch run.Conclusion {
	case "success":
		mark, tone = "✓", color.FgGreen
	case "action_required":
		mark, tone = "!", color.FgYellow
	}
	c.say("  " + c.paint(mark+" "+run.Conclusion, tone, color.Bold) + "  " + run.Title)
}

// evidence shows the tables of the App's comments, and what the check holds against the change.
func (c *console) evidence(run standin.CheckRun, comments []standin.Comment) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, comment := range comments {
		for _, row := range tableRows(comment.Body) {
			fmt.Fprintln(columns, strings.Join(row, "\t"))
		}
	}
	if columns.Flush() == nil && aligned.Len() > 0 {
		c.detail(strings.TrimSpace(aligned.String()))
	}
	for _, annotation := range run.Annotations {
		if annotation.GetAnnotationLevel() != "notice" {
			c.detail(c.paint(fmt.Sprintf("%s:%d", annotation.GetPath(), annotation.GetStartLine()), color.FgRed))
			c.detail("  " + strings.ReplaceAll(annotation.GetMessage(), "\n", "\n  "))
		}
	}
}

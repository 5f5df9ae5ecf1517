// Package terminal shows the progress and the result of a run to a person at a
// command line.
package terminal

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// Options say what the output can show.
type Options struct {
	Color bool
	// Live keeps a transient line of the steps that are running.
	Live bool
}

// Detect returns the options that suit f, and respects NO_COLOR and TERM=dumb.
func Detect(f *os.File, getenv func(string) string) Options {
	capable := term.IsTerminal(int(f.Fd())) && getenv("TERM") != "dumb"
	return Options{Color: capable && getenv("NO_COLOR") == "", Live: capable}
}

// Printer writes progress and results. It is safe for concurrent use.
type Printer struct {
	options Options

	mu      sync.Mutex
	w       io.Writer
	running []string
}

// New returns a Printer that writes to w.
func New(w io.Writer, options Options) *Printer {
	return &Printer{w: w, options: options}
}

// Started adds a step to the live line. Without one it prints nothing.
func (p *Printer) Started(step string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, step)
	p.write("")
}

// Finished prints a step's line.
func (p *Printer) Finished(step evidence.Result) {
	const nameWidth, labelWidth, timeWidth = 16, 17, 7
	label := plain.Step(step)
	line := fmt.Sprintf("%s %s %s %*s  %s",
		p.mark(label.Tone), pad(plain.Line(step.Name, plain.NameBytes), nameWidth),
		p.paint(label.Tone, pad(label.Word, labelWidth)), timeWidth, plain.Duration(step), plain.Note(step))

	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.running, step.Name); i >= 0 {
		p.running = slices.Delete(p.running, i, i+1)
	}
	p.write(strings.TrimRight(line, " ") + "\n")
}

// Report prints the result, verdict last. It does not repeat the step lines.
func (p *Printer) Report(report evidence.Report) {
	text := p.result(&report)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = nil
	p.write(text)
}

// write puts text above the live line. The caller holds the lock.
func (p *Printer) write(text string) {
	if p.options.Live {
		text = "\r" + ansi.EraseLineRight + text + p.liveLine()
	}
	// The exit code carries the verdict even when nobody reads the output.
	_, _ = io.WriteString(p.w, text)
}

func (p *Printer) liveLine() string {
	if len(p.running) == 0 {
		return ""
	}
	names := make([]string, len(p.running))
	for i, name := range p.running {
		names[i] = plain.Line(name, plain.NameBytes)
	}
	// A line that wrapped could not be erased.
	return ansi.ResetModeAutoWrap + p.paint(plain.Quiet, "… running "+strings.Join(names, ", ")) + ansi.SetModeAutoWrap
}

package author

import (
	"strings"

	"lattice/judge/plan"
	"lattice/judge/spec"
)

// page builds a Markdown file, block by block.
type page struct{ blocks []string }

func (p *page) bytes() []byte { return []byte(strings.Join(p.blocks, "\n\n") + "\n") }

func (p *page) block(markdown string) { p.blocks = append(p.blocks, markdown) }

// section is left out when it is empty.
func (p *page) section(heading, markdown string) {
	if markdown == "" {
		return
	} else if heading != "" {
		p.block("## " + heading)
	}
	p.block(markdown)
}

// frontMatter takes keys and values in turn, and leaves out those with no value.
func (p *page) frontMatter(pairs ...string) {
	lines := []string{"---"}
	for i := 0; i < len(pairs); i += 2 {
		if value := oneLine(pairs[i+1]); value != "" {
			lines = append(lines, pairs[i]+": "+plan.YAMLText(value))
		}
	}
	p.block(strings.Join(append(lines, "---"), "\n"))
}

func (h Header) fields() []string {
	return []string{"schema_version", h.SchemaVersion, "kind", h.Kind, "spec_id", h.SpecID}
}

func (p *page) table(heading string, columns []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	lines := []string{"| " + strings.Join(columns, " | ") + " |", strings.Repeat("|---", len(columns)) + "|"}
	for _, row := range rows {
		line := "|"
		for _, cell := range row {
			line += " " + escape(cell) + " |"
		}
		lines = append(lines, line)
	}
	p.section(heading, strings.Join(lines, "\n"))
}

func (p *page) list(heading string, items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+escape(item))
	}
	p.section(heading, strings.Join(lines, "\n"))
}

func (p *page) criteria(criteria []spec.Criterion) {
	var items []string
	for _, c := range criteria {
		items = append(items, c.ID+": "+c.Text)
	}
	p.list("Criteria", items)
}

// code fences text with more backticks than it holds in a row.
func (p *page) code(heading, language, text string) {
	longest, run := 2, 0
	for _, b := range []byte(text) {
		if run++; b != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	p.section(heading, fence+language+"\n"+strings.TrimSuffix(text, "\n")+"\n"+fence)
}

// escape keeps text on its line and in its cell, and makes no tag, link or fence of it.
func escape(text string) string {
	return strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "`", "\\`", "*", `\*`, "~~", `\~\~`).Replace(oneLine(text))
}

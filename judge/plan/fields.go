package plan

import (
	"slices"
	"strings"

	"lattice/judge/spec"
)

// Field is a labelled line of a task, by its English label.
type Field string

// The fields of a task.
const (
	Covers          Field = "Criteria"
	Mode            Field = "Mode"
	Scope           Field = "Scope"
	Files           Field = "Files"
	Verification    Field = "Verification"
	Evidence        Field = "Evidence"
	Brief           Field = "Brief"
	ReviewPackage   Field = "Review package"
	DoneWhen        Field = "Done when"
	ExpectedFailure Field = "Expected failure"
	TestFile        Field = "Test file"
)

// labels are spelled as spec.Words leaves them.
var labels = []struct {
	field Field
	names []string
}{
	{Covers, []string{"criteria", "criterion", "acceptance criteria", "covers", "ac", "acs", "ac refs", "requirements", "requirement", "validates", "覆盖验收", "验收标准", "需求"}},
	{Mode, []string{"mode", "模式"}},
	{Scope, []string{"scope", "范围"}},
	{Files, []string{"files", "touched files", "touched files contracts", "涉及文件"}},
	{Verification, []string{"verification", "验证方式"}},
	{Evidence, []string{"evidence", "证据"}},
	{Brief, []string{"brief", "任务简报"}},
	{ReviewPackage, []string{"review package", "评审包"}},
	{DoneWhen, []string{"done when", "完成条件"}},
	{ExpectedFailure, []string{"expected failure", "预期失败"}},
	{TestFile, []string{"test file", "test files", "测试文件"}},
}

// cutLabel splits at the first colon, of either width.
func cutLabel(text string) (label, value string) {
	at := strings.IndexAny(text, ":：")
	if at < 0 {
		return "", text
	}
	return spec.Words(text[:at]), strings.TrimSpace(strings.TrimLeft(text[at:], ":："))
}

func fieldOf(label string) Field {
	for _, known := range labels {
		if slices.Contains(known.names, label) {
			return known.field
		}
	}
	return ""
}

// readFields gives each label its value, with the lines and code below it.
func readFields(lines []spec.Line) map[Field]spec.Passage {
	fields := map[Field]spec.Passage{}
	for i, line := range lines {
		label, value := cutLabel(line.Text)
		field := fieldOf(label)
		if _, seen := fields[field]; field == "" || seen {
			continue
		}
		parts := []string{value}
		for _, below := range lines[i+1:] {
			next, _ := cutLabel(below.Text)
			if below.Depth < line.Depth || below.Depth == line.Depth && (below.Item && line.Item || fieldOf(next) != "") {
				break
			}
			parts = append(parts, textOf(below))
		}
		fields[field] = spec.Passage{Text: strings.TrimSpace(strings.Join(parts, "\n")), Line: line.Line}
	}
	return fields
}

func textOf(line spec.Line) string { return line.Text + strings.Join(line.Cells, " | ") }

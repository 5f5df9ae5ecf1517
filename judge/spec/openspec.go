package spec

import (
	"strings"

	"lattice/judge/lazy"
)

// operation is what a section of an OpenSpec file does to its requirements.
type operation int

const (
	states operation = iota
	adds
	modifies
	removes
	renames
)

const requirementPrefix = `(?:requirement|需求|要件|요구사항|requisito)`

var (
	operations = map[string]operation{
		"added": adds, "新增": adds, "modified": modifies, "修改": modifies,
		"removed": removes, "移除": removes, "删除": removes, "renamed": renames, "重命名": renames,
	}
	deltaHeading = lazy.Regexp(`^(added|modified|removed|renamed|新增|修改|移除|删除|重命名)的? ?(?:requirements?|需求)(?: |$)`)
	// namedRequirement allows a number before the colon, which OpenSpec itself does not.
	namedRequirement = lazy.Regexp(`(?i)^` + requirementPrefix + `( ?[\w.-]*\d)? *:(.*)`)
	namedScenario    = lazy.Regexp(`(?i)^(?:scenario|场景|場景|情境|シナリオ|시나리오|escenario|cenário|scénario|szenario)(?: ?[\d.]+)? *:(.*)`)
	listedName       = lazy.Regexp(`(?i)^(?:#+ *)?` + requirementPrefix + ` *:(.*)`)
	renameSide       = lazy.Regexp(`(?i)^(from|to|从|到) *:(.*)`)
	removalReason    = lazy.Regexp(`(?i)^\**(?:reason|原因|理由)\** *:\**(.*)`)
)

// openSpecReader follows the headings of one file.
type openSpecReader struct {
	*Spec
	lineOf    map[string]int
	operation operation
	// section is the level of the heading that states the operation.
	section int
	// requirement is the open one's heading, and marks are what it passes on to its scenarios.
	requirement line
	name        string
	marks       Criterion
	// from is the first half of a renaming.
	from Passage
	// explicit and numbered say which forms of heading were seen.
	explicit, numbered bool
}

// readOpenSpec is certain when the file has headings that no other dialect uses.
func readOpenSpec(lines []line) (s *Spec, certain bool) {
	r := openSpecReader{Spec: &Spec{Dialect: OpenSpec}, lineOf: map[string]int{}}
	for i, l := range lines {
		switch {
		case l.quoted || l.form == codeForm:
		case l.form == headingForm:
			r.enter(l, lines[i+1:])
		case r.name != "" && r.operation != removes && isBoldScenario(l):
			l.level = boldLevel
			r.enter(l, lines[i+1:])
		case r.operation == renames:
			r.readRenaming(l)
		case r.operation == removes:
			r.readRemoval(l)
		case r.name != "" && l.depth <= 1 && !l.continues && namedScenario().MatchString(Fold(l.text.plain())):
			r.Unjudged = append(r.Unjudged, Passage{l.text.plain(), l.number})
		}
	}
	r.closeRenaming()
	if r.numbered && !r.explicit && r.Delta == nil {
		return &Spec{Dialect: OpenSpec}, false
	}
	if r.Delta != nil {
		return r.Spec, len(r.Groups)+len(r.Delta.Removed)+len(r.Delta.Renamed)+len(r.Delta.Unpaired)+len(r.Unjudged) > 0
	}
	return r.Spec, r.explicit && len(r.Criteria) > 0
}

// after returns, as it was written, the last group of a pattern that matches to the end of text.
func after(match []string, text string) string {
	return strings.TrimSpace(unfold(text, match[len(match)-1]))
}

// headingName drops the tildes that strike out a heading.
func headingName(heading line) string { return strings.Trim(heading.text.plain(), "~") }

func (r *openSpecReader) enter(heading line, below []line) {
	text := headingName(heading)
	delta := deltaHeading().FindStringSubmatch(Words(text))
	requirement := namedRequirement().FindStringSubmatch(Fold(text))
	scenario := namedScenario().FindStringSubmatch(Fold(text))
	inside := r.name != "" && heading.level > r.requirement.level
	switch {
	case requirement != nil:
		r.numbered = r.numbered || requirement[1] != ""
		r.openRequirement(heading, after(requirement, text))
	case r.name != "" && scenario != nil && heading.level >= r.requirement.level:
		r.explicit = true
		r.addScenario(heading, after(scenario, text), below)
	case inside && heading.level == r.requirement.level+1:
		r.addScenario(heading, text, below)
	case inside:
	case delta != nil:
		r.closeRenaming()
		r.name, r.operation, r.section = "", operations[delta[1]], heading.level
		if r.Delta == nil {
			r.Delta = &Delta{}
		}
	case scenario != nil && r.operation != removes:
		r.name, r.Unjudged = "", append(r.Unjudged, Passage{text, heading.number})
	case heading.level <= r.section:
		r.name, r.operation = "", states
	default:
		r.name = ""
	}
}

func (r *openSpecReader) openRequirement(heading line, written string) {
	var d draft
	r.requirement, r.name = heading, d.cutNameMarks(written)
	r.marks = d.Criterion
	name := Passage{r.name, heading.number}
	switch r.operation {
	case removes:
		r.Delta.Removed = append(r.Delta.Removed, Removal{Passage: name})
	case renames:
		r.Delta.Unpaired = append(r.Delta.Unpaired, name)
	case modifies:
		r.Delta.Modified = append(r.Delta.Modified, name)
		fallthrough
	default:
		r.Groups = append(r.Groups, Group{Passage: name})
	}
}

func (r *openSpecReader) addScenario(heading line, written string, below []line) {
	if r.operation == removes || r.operation == renames {
		return
	}
	d := draft{Criterion: r.marks, foreign: true}
	d.Group, d.Name, d.Line = r.name, d.cutNameMarks(written), heading.number
	d.ID = ScenarioID(d.Group, d.Name)
	for _, l := range below {
		if l.form == headingForm && !l.quoted && (l.level <= heading.level || opensOpenSpecPart(l)) || isBoldScenario(l) {
			break
		}
		d.addBody(l)
	}
	r.Groups[len(r.Groups)-1].Size++
	r.addCriterion(d.finish(" "), r.lineOf)
}

// isBoldScenario recognises a scenario whose author put bold type for a heading.
func isBoldScenario(l line) bool {
	return l.isBold() && !l.quoted && namedScenario().MatchString(Fold(l.text.plain()))
}

func opensOpenSpecPart(heading line) bool {
	text := Fold(headingName(heading))
	return namedScenario().MatchString(text) || namedRequirement().MatchString(text)
}

func (r *openSpecReader) readRemoval(l line) {
	text := l.text.plain()
	if name := listedName().FindStringSubmatch(Fold(text)); name != nil && l.form == itemForm {
		r.Delta.Removed = append(r.Delta.Removed, Removal{Passage: Passage{plainName(after(name, text)), l.number}})
	} else if reason := removalReason().FindStringSubmatch(Fold(text)); reason != nil && len(r.Delta.Removed) > 0 {
		r.Delta.Removed[len(r.Delta.Removed)-1].Reason = after(reason, text)
	}
}

func (r *openSpecReader) readRenaming(l line) {
	side := renameSide().FindStringSubmatch(Fold(l.text.plain()))
	if side == nil {
		return
	}
	name := after(side, l.text.plain())
	if heading := listedName().FindStringSubmatch(Fold(name)); heading != nil {
		name = after(heading, name)
	}
	name = plainName(name)
	switch opens := strings.EqualFold(side[1], "from") || side[1] == "从"; {
	case opens:
		r.closeRenaming()
		r.from = Passage{name, l.number}
	case r.from.Text == "" || name == "":
		r.Delta.Unpaired = append(r.Delta.Unpaired, Passage{l.text.plain(), l.number})
		r.from = Passage{}
	default:
		r.Delta.Renamed = append(r.Delta.Renamed, Renaming{r.from.Text, name, r.from.Line})
		r.from = Passage{}
	}
}

func (r *openSpecReader) closeRenaming() {
	if r.from.Line > 0 {
		r.Delta.Unpaired = append(r.Delta.Unpaired, Passage{"FROM: " + r.from.Text, r.from.Line})
	}
	r.from = Passage{}
}

// plainName spells a name that is quoted as its heading's is spelled.
func plainName(written string) string {
	var d draft
	return d.cutNameMarks(strings.Trim(readInline(written).plain(), "` "))
}

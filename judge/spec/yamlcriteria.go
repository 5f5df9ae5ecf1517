package spec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lazy"
)

// yamlItem is one assertion, rule or acceptance criterion as it is written.
type yamlItem struct {
	Node
	// section is the NameKey of the top-level key that it stands under.
	section string
	// inherited are the marks of the groups around it.
	inherited Marks
}

const (
	softWords = `soft(?:[ _-](?:checks?|assertions?))?|non[ _-]?blocking|advisory|软(?:性|校验|断言)?|非阻塞`
	hardWords = `hard(?:[ _-](?:checks?|assertions?))?|硬(?:性|校验|断言)?`
	strength  = `(?:(` + softWords + `)|` + hardWords + `)`
	moduleID  = `([A-Za-z]+(?:[-_][A-Za-z]+)*)[-_ ]?(\d+(?:[-._]\d+)*[A-Za-z]?)`
)

var (
	strengthWord = lazy.Regexp(`(?i)^` + strength + `$`)
	// strengthTag stands at either end of a text, in brackets, or before it with a colon.
	strengthTag = lazy.Regexp(`(?i)^[(\[]` + strength + `[)\]][ :]*|^` + strength + ` *: *| *[(\[]` + strength + `[)\]][.。]?$`)
	wholeID     = lazy.Regexp(`^` + moduleID + `$`)
	leadingID   = lazy.Regexp(`^[(\[]?([A-Z]+(?:-[A-Z]+)*-\d+(?:[-.]\d+)*|[RAra]-?\d+)\b[)\]]?`)
	ordinal     = lazy.Regexp(`^(\d+)(?:[.)] |、|\.\p{Han})`)
	lastNumber  = lazy.Regexp(`\d+$`)

	// The keys of an item, as NameKey spells them.
	textKeys  = []string{"desc", "description", "text", "title", "name", "rule", "assert", "assertion", "statement", "描述", "断言"}
	testKeys  = []string{"test", "tests", "testname", "testnames", "verifiedby", "verification", "测试"}
	levelKeys = []string{"level", "severity", "type", "kind", "mode", "check", "strength", "enforcement", "status", "tags", "marks", "级别", "类型"}
	asideKeys = []string{"id", "priority", "owner", "note", "notes", "reason", "deprecatedreason", "replacedby", "supersededby"}
)

// sections lists the items under some keys, in the order of the file.
func sections(root Node, keys ...string) []yamlItem {
	var items []yamlItem
	for _, entry := range root.Children {
		if key := NameKey(entry.Key); slices.Contains(keys, key) {
			entry.Key = ""
			items = appendGroup(items, yamlItem{entry, key, Marks{Soft: key == "softassertions"}})
		}
	}
	slices.SortStableFunc(items, func(a, b yamlItem) int { return cmp.Compare(a.Line, b.Line) })
	return items
}

// appendGroup adds what a list, a mapping or a text of several lines holds.
func appendGroup(items []yamlItem, group yamlItem) []yamlItem {
	if marks, ok := marksOf(group.Key); ok {
		group.inherited = group.inherited.with(marks)
	}
	if group.At(textKeys...).Shape == Scalar {
		group.Key = ""
		return append(items, group)
	}
	children, offset := group.Children, min(1, strings.Count(group.Text, "\n"))
	for i, text := range strings.Split(group.Text, "\n") {
		if text = strings.TrimSpace(strings.TrimPrefix(text, "- ")); text != "" {
			children = append(children, Node{Shape: Scalar, Passage: Passage{Text: text, Line: group.Line + offset + i}})
		}
	}
	for _, child := range children {
		// A text with a colon in it is, to YAML, a mapping of one entry.
		if child.Key == "" && len(child.Entries()) == 1 && !isItemKey(child.Children[0].Key) {
			child = child.Children[0]
		}
		item := yamlItem{child, group.section, group.inherited}
		_, isMark := marksOf(child.Key)
		switch {
		case child.Shape == Empty && (child.Key == "" || isMark):
		case child.Shape == List && !wholeID().MatchString(child.Key), child.Shape == Mapping && isMark:
			items = appendGroup(items, item)
		default:
			items = append(items, item)
		}
	}
	return items
}

func isItemKey(key string) bool {
	return NameKey(key) == "id" || slices.Contains(textKeys, NameKey(key))
}

// marksOf reads a word that is a mark, or that says hard.
func marksOf(word string) (Marks, bool) {
	if match := strengthWord().FindStringSubmatch(strings.TrimSpace(word)); match != nil {
		return Marks{Soft: match[1] != ""}, true
	}
	marks, ok := markWords[strings.ToLower(strings.TrimSpace(word))]
	return marks, ok
}

func (n Node) isOneOf(words ...string) bool { return slices.Contains(words, strings.ToLower(n.Text)) }

func (n Node) isTrue() bool { return n.isOneOf("true", "yes", "on", "是") }

func (n Node) isFalse() bool { return n.isOneOf("false", "no", "off", "否") }

// isSet takes a reason for a yes.
func (n Node) isSet() bool { return n.Flat() != "" && !n.isFalse() }

// assertion also returns the number that the author gave it, if that is not its position.
func (item yamlItem) assertion(position int) (c Criterion, number string) {
	stated := item.At("id").Text
	if _, err := strconv.Atoi(item.Key); err == nil || wholeID().MatchString(item.Key) && !strings.Contains(item.Key, " ") {
		stated, item.Key = item.Key, ""
	}
	c = item.criterion()
	if match := ordinal().FindStringSubmatch(Fold(c.Text)); match != nil {
		stated, c.Text = match[1], strings.TrimLeft(c.Text, "0123456789")
		c.Text = strings.TrimLeft(c.Text, ".)）．、 ")
	}
	if n, err := strconv.Atoi(lastNumber().FindString(stated)); err == nil && n != position {
		return c, stated
	}
	return c, ""
}

// identified leaves the id empty when the item has none that a test could cite.
func (item yamlItem) identified() Criterion {
	id := Fold(item.At("id").Text)
	if id == "" && wholeID().MatchString(Fold(item.Key)) {
		id, item.Key = Fold(item.Key), ""
	}
	if text := item.labelled(); id == "" {
		if match := leadingID().FindStringSubmatch(Fold(text)); match != nil {
			id, item.Node = match[1], Node{Shape: Scalar, Passage: Passage{Text: unfold(text, Fold(text)[len(match[0]):]), Line: item.Line}, remark: item.remark}
		}
	}
	if _, err := strconv.Atoi(id); err == nil {
		id = map[bool]string{true: "R", false: "A"}[item.section == "businessrules"] + id
	}
	c := item.criterion()
	if match := wholeID().FindStringSubmatch(id); match != nil {
		c.ID = strings.ToUpper(strings.ReplaceAll(match[1]+"-"+match[2], "_", "-"))
	}
	return c
}

func (item yamlItem) criterion() Criterion {
	d := draft{Criterion: Criterion{Line: item.Line, Marks: item.inherited}}
	d.addRemark(item.remark)
	marks, isMark := marksOf(item.Key)
	switch {
	case isMark:
		d.Marks = d.with(marks)
		d.addYAMLText(item.Flat())
	case item.Shape == Mapping:
		d.addYAMLText(item.Key)
		// The order of keys means nothing, so it must not look like a rewrite.
		for _, entry := range slices.SortedStableFunc(slices.Values(item.Children), byTextOrder) {
			d.addEntry(entry)
		}
	default:
		d.addYAMLText(item.labelled())
	}
	d.Text = strings.Join(d.parts, "; ")
	if d.Deprecated {
		d.Reason = cmp.Or(d.Reason, item.At("deprecated_reason", "reason", "replaced_by", "superseded_by", "note").Flat(), givenReason().FindString(d.Text))
	}
	d.TestNames = distinct(d.TestNames)
	return d.Criterion
}

var textOrder = slices.Concat(textKeys, []string{"given", "when", "then"})

func byTextOrder(a, b Node) int {
	rank := func(n Node) int { return slices.Index(append(slices.Clip(textOrder), NameKey(n.Key)), NameKey(n.Key)) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Key, b.Key))
}

// addEntry keeps any key that it does not know as text, so that an edit of it is seen.
func (d *draft) addEntry(entry Node) {
	d.addRemark(entry.remark)
	key := NameKey(entry.Key)
	marks, isMark := marksOf(entry.Key)
	switch {
	case slices.Contains([]string{"hard", "blocking", "required"}, key) && (entry.isTrue() || entry.isFalse()):
		d.Soft = d.Soft || entry.isFalse()
	case key == "optional" && (entry.isTrue() || entry.isFalse()):
		d.Soft = d.Soft || entry.isTrue()
	case isMark && !entry.isSet(), slices.Contains(asideKeys, key):
	case isMark:
		if d.Marks = d.with(marks); marks.Deprecated && !entry.isTrue() {
			d.Reason = entry.Flat()
		} else if !entry.isTrue() {
			d.addYAMLText(entry.Flat())
		}
	case slices.Contains(testKeys, key):
		entry.Walk(d.addTest)
	case slices.Contains(levelKeys, key) && d.addLevel(entry):
	case slices.Contains(textKeys, key):
		d.addYAMLText(entry.Flat())
	default:
		d.addYAMLText(entry.labelled())
	}
}

// addLevel reports whether the entry only classifies its criterion.
func (d *draft) addLevel(entry Node) bool {
	entry.Walk(func(n Node) {
		// As a type, regression names a kind of test.
		if marks, _ := marksOf(n.Text); !marks.Regression || entry.Shape == List {
			d.Marks = d.with(marks)
		}
		d.Soft = d.Soft || n.isOneOf("warn", "warning") && NameKey(entry.Key) != "check"
	})
	_, isMark := marksOf(entry.Text)
	return isMark || entry.Shape != Mapping && NameKey(entry.Key) != "check"
}

func (d *draft) addTest(n Node) {
	text := rich(n.Flat())
	switch {
	case n.Shape != Scalar:
	case checkedByHand(text):
		d.Manual = true
	case strings.HasPrefix(NameKey(n.Key), "verif") || strings.Contains(n.Text, "`"):
		d.TestNames = append(d.TestNames, testNames(rich(strings.ReplaceAll(string(text), "`", codeMark)))...)
	default:
		d.TestNames = append(d.TestNames, testNames(codeMark+text+codeMark)...)
	}
}

func (d *draft) addRemark(comment string) {
	comment = strings.Trim(comment, "# ")
	if marks, ok := marksOf(comment); ok {
		d.Marks = d.with(marks)
	} else {
		d.mark(comment)
	}
}

func (d *draft) addYAMLText(text string) {
	if at := strengthTag().FindStringSubmatchIndex(Fold(text)); at != nil {
		d.Soft = d.Soft || at[2] >= 0 || at[4] >= 0 || at[6] >= 0
		text = strings.TrimSuffix(text, unfold(text, Fold(text)[at[0]:])) + unfold(text, Fold(text)[at[1]:])
	}
	d.addText(d.cutLeadingMarks(rich(strings.ReplaceAll(text, codeMark, " "))))
}

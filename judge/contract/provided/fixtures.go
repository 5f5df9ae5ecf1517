package provided

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"lattice/judge/contract"
	"lattice/judge/lang"
)

const (
	ownFixtures = "lattice/fixtures/"
	// maxFixture bounds a YAML or JSON file, whose tree takes many times its size.
	maxFixture = 4 << 20
)

var fixtureWords = strings.Fields("seed seeds seeders seeding fixture fixtures")

// isFixture holds for data in a folder or file named for seeds. Other SQL is read with the schema.
func isFixture(file string) bool {
	named := slices.ContainsFunc(words(path.Base(file)), func(word string) bool { return slices.Contains(fixtureWords, word) })
	return lang.Under(file, fixtureWords...) || named && !isSQL(file)
}

// readFixtures names the values of an INSERT that lists no columns, when one of the tables can.
func readFixtures(src lang.Source, tables []contract.Table) contract.Facts {
	var all contract.Facts
	for _, file := range src.Paths() {
		if !isFixture(file) || lang.Foreign(file) && !strings.HasPrefix(file, ownFixtures) {
			continue
		}
		f := fixture{file: file}
		var err error
		switch strings.ToLower(path.Ext(file)) {
		case ".sql":
			facts := apply(src, true, []string{file}).Facts()
			f.rows = facts.Seeds
			all.Gaps = append(all.Gaps, slices.DeleteFunc(facts.Gaps, func(gap contract.Gap) bool { return gap.Kind != contract.Seeds })...)
		case ".csv":
			err = f.read(src, f.addCSV)
		case ".json", ".yaml", ".yml":
			err = f.read(src, f.addYAML)
		}
		if err != nil {
			all.Gaps = append(all.Gaps, contract.Gap{Kind: contract.Seeds, Reason: err.Error(), Prefix: f.table(), Place: contract.Place{File: file}})
		}
		all.Seeds = append(all.Seeds, f.rows...)
	}
	columns := map[string][]string{}
	for _, table := range tables {
		var names []string
		for _, column := range table.Columns {
			names = append(names, column.Name)
		}
		columns[strings.ToLower(table.Name)] = names
	}
	for i, row := range all.Seeds {
		if names := columns[strings.ToLower(row.Table)]; row.Columns == nil && len(names) == len(row.Values) {
			all.Seeds[i].Columns = names
		}
	}
	return all
}

// foremost drops the tests' rows for a table that the product seeds itself,
// so that a test's copy cannot hide a change.
func foremost(rows []contract.Row) []contract.Row {
	inTests := func(row contract.Row) bool {
		return lang.Under(row.File, "test", "tests", "testdata", "__tests__", "spec", "e2e")
	}
	seeded := map[string]bool{}
	for _, row := range rows {
		if !inTests(row) {
			seeded[strings.ToLower(row.Table)] = true
		}
	}
	return slices.DeleteFunc(rows, func(row contract.Row) bool { return inTests(row) && seeded[strings.ToLower(row.Table)] })
}

type fixture struct {
	file string
	rows []contract.Row
}

// table is the file's name without its number and the word seed: 01_plans.seed.csv fills plans.
func (f *fixture) table() string {
	name := path.Base(f.file)
	parts := slices.DeleteFunc(words(strings.TrimSuffix(name, path.Ext(name))), func(word string) bool {
		return slices.Contains(fixtureWords, word) || strings.TrimFunc(word, isDigit) == ""
	})
	return strings.Join(parts, "_")
}

func (f *fixture) read(src lang.Source, add func(text string) error) error {
	text, err := readText(src, f.file)
	if err != nil {
		return err
	}
	return add(text)
}

func (f *fixture) addCSV(text string) error {
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, true
	var header []string
	for table := f.table(); ; {
		values, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case strings.Join(values, "") == "":
		case header == nil:
			header = values
		default:
			line, _ := reader.FieldPos(0)
			count := min(len(header), len(values))
			f.rows = append(f.rows, contract.Row{Table: table, Columns: header[:count], Values: values[:count], Place: contract.Place{File: f.file, Line: line}})
		}
	}
}

// addYAML reads JSON too: a list of rows, lists by table, rows by label, or Django's dump.
func (f *fixture) addYAML(text string) error {
	if len(text) > maxFixture {
		return fmt.Errorf("the file is larger than %d MiB", maxFixture>>20)
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return err
	}
	root := document.Content[0]
	if root.Kind == yaml.SequenceNode {
		f.addRows(f.table(), root.Content)
		return nil
	}
	for entry := range slices.Chunk(root.Content, 2) {
		if entry[1].Kind == yaml.SequenceNode {
			f.addRows(entry[0].Value, entry[1].Content)
		} else {
			f.addRows(f.table(), entry[1:])
		}
	}
	return nil
}

func (f *fixture) addRows(table string, nodes []*yaml.Node) {
	for _, node := range nodes {
		if node.Kind != yaml.MappingNode {
			continue
		}
		row := contract.Row{Table: table, Place: contract.Place{File: f.file, Line: node.Line}}
		pairs := node.Content
		if model, fields := child(node, "model"), child(node, "fields"); model != nil && fields != nil && fields.Kind == yaml.MappingNode {
			row.Table, pairs = strings.ReplaceAll(model.Value, ".", "_"), fields.Content
			if key := child(node, "pk"); key != nil {
				row.Columns, row.Values = []string{"id"}, []string{value(key)}
			}
		}
		for pair := range slices.Chunk(pairs, 2) {
			row.Columns, row.Values = append(row.Columns, pair[0].Value), append(row.Values, value(pair[1]))
		}
		f.rows = append(f.rows, row)
	}
}

func child(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

func value(node *yaml.Node) string {
	if node.Alias != nil {
		node = node.Alias
	}
	switch {
	case node.Tag == "!!null":
		return contract.Null
	case node.Kind != yaml.ScalarNode:
		return contract.Computed
	default:
		return node.Value
	}
}

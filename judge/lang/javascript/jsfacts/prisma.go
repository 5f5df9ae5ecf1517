package jsfacts

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
)

var prismaFamilies = map[string]contract.Family{
	"String": contract.Text, "Int": contract.Integer, "BigInt": contract.Integer, "Float": contract.Decimal,
	"Decimal": contract.Decimal, "Boolean": contract.Boolean, "DateTime": contract.Time, "Bytes": contract.Bytes,
	"Json": "", "Unsupported": "",
}

// prisma reads the schemas of a project. One schema may span files.
type prisma struct {
	contract.Facts
	// keywords says what each name is declared as, by file and, under "", anywhere.
	keywords map[[2]string]string
	// lists has the first side seen of each relation that may need a join table.
	lists map[[3]string]bool
}

func readPrisma(p *project) contract.Facts {
	r := &prisma{keywords: map[[2]string]string{}, lists: map[[3]string]bool{}}
	var blocks []*prismaBlock
	for _, file := range p.Files.Paths() {
		if path.Ext(file) != ".prisma" || lang.Incidental(file) || lang.InTestFolder(file) {
			continue
		}
		parsed, faultyLine := parsePrisma(file, p.content(file))
		if blocks = append(blocks, parsed...); faultyLine > 0 {
			r.Gaps = append(r.Gaps, contract.Gap{Kind: contract.Tables, Reason: "this Prisma schema could not be parsed", Place: contract.Place{File: file, Line: faultyLine}})
		}
	}
	for _, block := range blocks {
		r.keywords[[2]string{block.File, block.name}], r.keywords[[2]string{"", block.name}] = block.keyword, block.keyword
	}
	for _, block := range blocks {
		if block.keyword == "model" {
			r.model(block)
		}
	}
	return r.Facts
}

func (r *prisma) model(block *prismaBlock) {
	table := contract.Table{Name: block.name, Source: "prisma", Place: block.Place}
	names := map[string]string{}
	for _, line := range block.lines {
		if len(line.words) < 2 {
			continue
		}
		_, isScalar := prismaFamilies[line.words[1]]
		switch keyword := cmp.Or(r.keywords[[2]string{block.File, line.words[1]}], r.keywords[[2]string{"", line.words[1]}]); {
		case isScalar, keyword == "enum", keyword == "type":
			column := prismaColumn(line)
			table.Columns, names[line.words[0]] = append(table.Columns, column), column.Name
		case keyword == "model":
			r.relation(block.name, line)
		case keyword == "":
			table.Partial = true
		}
	}
	for _, line := range block.lines {
		table.Name = cmp.Or(line.nameIn("@@map"), table.Name)
		if key := line.key("@id"); key != nil {
			table.PrimaryKey = renamed(key, names)
		}
		if key := line.key("@unique"); key != nil {
			table.Unique = append(table.Unique, renamed(key, names))
		}
	}
	r.Tables = append(r.Tables, table)
}

// key lists the fields that an attribute, of a field or of its model, makes a key of.
func (l prismaLine) key(attribute string) []string {
	if l.attributes[attribute] != nil && len(l.words) > 0 {
		return l.words[:1]
	}
	return l.fieldsIn("@" + attribute)
}

func prismaColumn(line prismaLine) contract.Column {
	column := contract.Column{Name: cmp.Or(line.nameIn("@map"), line.words[0]), Place: line.Place}
	if line.isList() {
		return column
	}
	column.Nullable = new(slices.Contains(line.words, "?"))
	for attribute, arguments := range line.attributes {
		if _, native, ok := strings.Cut(strings.ToLower(attribute), "."); ok {
			column.Type = max(column.Type, strings.NewReplacer("unsigned", "", "doubleprecision", "double precision").Replace(native))
			sizes := append(slices.Clone(arguments), "", "", "")
			column.Length, _ = strconv.Atoi(sizes[0])
			column.Scale, _ = strconv.Atoi(sizes[2])
		}
	}
	if column.Type == "" {
		column.Family = prismaFamilies[line.words[1]]
	}
	return column
}

// relation adds the table that Prisma makes when both sides of a relation are lists.
func (r *prisma) relation(model string, line prismaLine) {
	if !line.isList() || slices.Contains(line.attributes["@relation"], "fields") {
		return
	}
	target := line.words[1]
	name := cmp.Or(line.nameIn("@relation"), min(model, target)+"To"+max(model, target))
	if r.lists[[3]string{name, target, model}] {
		table := contract.Table{Name: "_" + name, Source: "prisma", Place: line.Place}
		for _, side := range []string{"A", "B"} {
			table.Columns = append(table.Columns, contract.Column{Name: side, Nullable: new(false), Place: line.Place})
		}
		r.Tables = append(r.Tables, table)
	}
	r.lists[[3]string{name, model, target}] = true
}

package jsfacts

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/scanner"

	"lattice/judge/contract"
	"lattice/judge/lang"
)

// prismaBlock is a model, an enum, a view or a type.
type prismaBlock struct {
	kind, name string
	fields     []prismaField
	attributes prismaAttributes
	place      contract.Place
}

type prismaField struct {
	name, typ      string
	optional, list bool
	attributes     prismaAttributes
	place          contract.Place
}

// prismaAttribute has its arguments by name, with those given by position under "".
type prismaAttribute struct {
	name string
	args map[string][]string
}

type prismaAttributes []prismaAttribute

// argument lists the values of an attribute's first argument, which may also be given by name.
func (a prismaAttribute) argument(name string) []string { return append(a.args[""], a.args[name]...) }

func (list prismaAttributes) find(name string) (prismaAttribute, bool) {
	if i := slices.IndexFunc(list, func(a prismaAttribute) bool { return a.name == name }); i >= 0 {
		return list[i], true
	}
	return prismaAttribute{}, false
}

func (list prismaAttributes) named(attribute, fallback string) string {
	found, _ := list.find(attribute)
	return cmp.Or(append(found.argument("name"), fallback)...)
}

type prismaParser struct {
	scanner.Scanner
	token  rune
	file   string
	faulty bool
}

func (p *prismaParser) next() string {
	word := p.TokenText()
	p.token = p.Scan()
	return word
}

func (p *prismaParser) accept(token rune) bool {
	if p.token != token {
		return false
	}
	p.next()
	return true
}

func (p *prismaParser) place() contract.Place { return contract.Place{File: p.file, Line: p.Line} }

// parsePrisma stops at the first syntax error, and gives its line.
func parsePrisma(file string, content []byte) (blocks []*prismaBlock, faultyLine int) {
	p := &prismaParser{file: file}
	p.Init(bytes.NewReader(content))
	p.Mode = scanner.ScanIdents | scanner.ScanFloats | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	p.Whitespace &^= 1 << '\n'
	// Prisma's strings have escapes that Go's do not.
	p.Error = func(*scanner.Scanner, string) {}
	for p.next(); p.token != scanner.EOF; {
		if p.accept('\n') {
			continue
		}
		block := p.block()
		if p.faulty {
			return blocks, max(1, p.Line)
		}
		blocks = append(blocks, block)
	}
	return blocks, 0
}

func (p *prismaParser) block() *prismaBlock {
	block := &prismaBlock{place: p.place()}
	block.kind, block.name = p.next(), p.next()
	p.faulty = !p.accept('{')
	for !p.faulty && !p.accept('}') {
		switch {
		case p.token == scanner.EOF:
			p.faulty = true
		case block.kind != "model", p.token == '\n':
			p.next()
		case p.token == '@':
			block.attributes = append(block.attributes, p.attributes()...)
		default:
			field := prismaField{place: p.place()}
			field.name = p.next()
			p.faulty = p.token != scanner.Ident
			field.typ = p.next()
			p.arguments()
			field.list = p.accept('[') && p.accept(']')
			field.optional = p.accept('?')
			field.attributes = p.attributes()
			block.fields = append(block.fields, field)
		}
	}
	return block
}

func (p *prismaParser) attributes() (list prismaAttributes) {
	for p.accept('@') {
		p.accept('@')
		name := p.next()
		if p.accept('.') {
			name = "db." + p.next()
		}
		list = append(list, prismaAttribute{name, p.arguments()})
	}
	return list
}

// arguments flattens lists, and leaves out the arguments of inner calls.
func (p *prismaParser) arguments() map[string][]string {
	args, name, depth, inList := map[string][]string{}, "", 0, false
	for p.token == '(' || depth > 0 {
		switch token, word := p.token, p.next(); {
		case token == scanner.EOF:
			p.faulty = true
			return nil
		case token == '(':
			depth++
		case token == ')':
			if depth--; depth == 0 {
				return args
			}
		case depth > 1:
		case token == '[', token == ']':
			inList = token == '['
		case token == ',' && !inList:
			name = ""
		case token == scanner.Ident && p.accept(':'):
			name = word
		case token == scanner.Ident, token == scanner.String, token == scanner.Int:
			args[name] = append(args[name], strings.Trim(word, `"`))
		}
	}
	return args
}

func readPrisma(p *project) (facts contract.Facts) {
	var models []*prismaBlock
	isModel := map[string]bool{}
	for _, file := range p.Files.Paths() {
		if path.Ext(file) != ".prisma" || lang.Incidental(file) || lang.InTestFolder(file) || lang.Under(file, "generated") {
			continue
		}
		blocks, faultyLine := parsePrisma(file, p.content(file))
		if faultyLine > 0 || p.content(file) == nil {
			facts.Gaps = append(facts.Gaps, contract.Gap{Kind: contract.Tables, Reason: "this schema could not be parsed", Place: contract.Place{File: file, Line: max(1, faultyLine)}})
		}
		for _, block := range blocks {
			if block.kind == "model" {
				models, isModel[block.name] = append(models, block), true
			}
		}
	}
	// Two lists that refer to each other make a join table.
	type relation struct{ first, second, name string }
	lists := map[relation]int{}
	for _, model := range models {
		facts.Tables = append(facts.Tables, model.table(isModel))
		for _, field := range model.fields {
			if !field.list || !isModel[field.typ] {
				continue
			}
			r := relation{first: min(model.name, field.typ), second: max(model.name, field.typ)}
			r.name = field.attributes.named("relation", r.first+"To"+r.second)
			if model.name == r.first {
				lists[r]++
			} else {
				lists[r] += 2
			}
			if lists[r] == 3 || r.first == r.second && lists[r] == 2 {
				columns := []contract.Column{{Name: "A", Nullable: new(false), Place: field.place}, {Name: "B", Nullable: new(false), Place: field.place}}
				facts.Tables = append(facts.Tables, contract.Table{Name: "_" + r.name, Columns: columns, Unique: [][]string{{"A", "B"}}, Source: "prisma", Place: field.place})
			}
		}
	}
	return facts
}

func (model *prismaBlock) table(isModel map[string]bool) contract.Table {
	table := contract.Table{Name: model.attributes.named("map", model.name), Source: "prisma", Place: model.place}
	names := map[string]string{}
	addKeys := func(attributes prismaAttributes, own ...string) {
		for _, attribute := range attributes {
			key := slices.Clone(own)
			for _, field := range attribute.argument("fields") {
				key = append(key, names[field])
			}
			switch attribute.name {
			case "id":
				table.PrimaryKey = key
			case "unique":
				table.Unique = append(table.Unique, key)
			}
		}
	}
	for _, field := range model.fields {
		if !isModel[field.typ] {
			column := field.column()
			table.Columns, names[field.name] = append(table.Columns, column), column.Name
			addKeys(field.attributes, column.Name)
		}
	}
	addKeys(model.attributes)
	return table
}

func (field prismaField) column() contract.Column {
	column := contract.Column{Name: field.attributes.named("map", field.name), Place: field.place}
	if field.list {
		return column
	}
	column.Nullable = &field.optional
	for _, attribute := range field.attributes {
		if native, ok := strings.CutPrefix(strings.ToLower(attribute.name), "db."); ok {
			column.Type = strings.NewReplacer("unsigned", "", "doubleprecision", "double precision").Replace(native)
			sizes := append(attribute.args[""], "", "")
			column.Length, _ = strconv.Atoi(sizes[0])
			column.Scale, _ = strconv.Atoi(sizes[1])
			return column
		}
	}
	column.Family = map[string]contract.Family{
		"String": contract.Text, "Int": contract.Integer, "BigInt": contract.Integer, "Float": contract.Decimal, "Decimal": contract.Decimal,
		"Boolean": contract.Boolean, "DateTime": contract.Time, "Bytes": contract.Bytes,
	}[field.typ]
	return column
}

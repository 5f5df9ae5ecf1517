package jsfacts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/contract"
)

const typeorm = "typeorm"

// entities reads TypeORM's tables.
type entities struct {
	*machine
	// snake is set by SnakeNamingStrategy, and prefix by entityPrefix.
	snake   bool
	prefix  string
	schemas []*call
	all     []*entity
	byClass map[*class]*entity
	byName  map[string]*entity
}

type entity struct {
	contract.Table
	// columns has the columns' names by property.
	columns   map[string][]string
	keys      []keyColumn
	relations []relation
	// unique lists keys by property, until the relations have their columns.
	unique [][]value
}

type keyColumn struct {
	property string
	contract.Column
}

// relation owns a foreign key, or a join table.
type relation struct {
	property                   string
	target, options, joinedBy  value
	needsTable, isUnique, rare bool
	place                      contract.Place
}

func (e *entities) intercept(callee value, c *call) value {
	if f, ok := callee.(*foreign); ok && f.module == typeorm && f.name == "EntitySchema" {
		e.effects++
		e.schemas = append(e.schemas, c)
	}
	return nil
}

func readTypeORM(p *project) contract.Facts {
	if len(p.mentioning(quoted(typeorm)...)) == 0 {
		return contract.Facts{}
	}
	e := &entities{byClass: map[*class]*entity{}, byName: map[string]*entity{}}
	e.machine = newMachine(p, contract.Tables, e)
	understood := e.readNaming()
	e.run(slices.DeleteFunc(p.mentioning("Entity(", "EntitySchema"), func(file string) bool { return !p.mentions(file, typeorm, "@") }))
	for i := 0; i < len(e.classes); i++ {
		e.declareClass(e.classes[i])
	}
	for _, schema := range e.schemas {
		e.declareSchema(schema.arg(0), schema.place)
	}
	var tables []contract.Table
	for _, owner := range e.all {
		for _, r := range owner.relations {
			if r.needsTable {
				tables = e.keep(tables, e.joinTable(owner, r))
			} else {
				e.joinColumns(owner, r)
			}
		}
		for _, properties := range owner.unique {
			var key []string
			for _, property := range properties {
				key = append(key, owner.columnsOf(spell(property))...)
			}
			owner.Unique = append(owner.Unique, key)
		}
		tables = e.keep(tables, owner.Table)
	}
	if !understood {
		tables = nil
	}
	return contract.Facts{Tables: tables, Gaps: e.gaps}
}

func (t *entity) columnsOf(property string) []string {
	if names := t.columns[property]; names != nil {
		return names
	}
	return []string{hole}
}

// readNaming finds the connection's options by their names, wherever they are built.
func (e *entities) readNaming() (understood bool) {
	understood = true
	for _, file := range e.mentioning("namingStrategy", "entityPrefix") {
		in := e.load(file)
		in.tree.Root.Walk(func(n *node) bool {
			switch key := n.Field("key").String(); {
			case key == "entityPrefix":
				e.prefix = spellOr(e.eval(n.Field("value"), in.scope), "")
			case key != "namingStrategy":
			case strings.Contains(n.Text, "Snake"):
				e.snake = true
			default:
				understood = false
				e.gap(in.place(n), "a naming strategy of the project's own chooses the names of tables and columns")
			}
			return true
		})
	}
	return understood
}

var (
	acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
	wordEnd    = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

func snakeCase(name string) string {
	return strings.ToLower(wordEnd.ReplaceAllString(acronymEnd.ReplaceAllString(name, "${1}_$2"), "${1}_$2"))
}

// joined is the naming strategy's name for a column that is made of words.
func (e *entities) joined(words ...string) string {
	name := strings.Join(words, "_")
	if e.snake || name == "" {
		return snakeCase(name)
	}
	return camelize(strings.ToLower(name[:1]) + name[1:])
}

func (e *entities) columnName(property string, stated value, prefixes []string) string {
	if e.snake {
		return snakeCase(strings.Join(append(slices.Clone(prefixes), ""), "_")) + spellOr(stated, snakeCase(property))
	}
	name := spellOr(stated, property)
	if len(prefixes) == 0 || name == "" {
		return name
	}
	return e.joined(prefixes...) + strings.ToUpper(name[:1]) + strings.ToLower(name[1:])
}

func (e *entities) newEntity(name string, stated value, place contract.Place) *entity {
	t := &entity{Table: contract.Table{Name: e.prefix + spellOr(stated, snakeCase(name)), Source: typeorm, Place: place}, columns: map[string][]string{}}
	e.all, e.byName[name], e.byName[t.Name] = append(e.all, t), t, t
	return t
}

// optionsIn finds the options, which come last among a decorator's arguments.
func optionsIn(c *call) value {
	if options, ok := c.arg(len(c.args) - 1).(*object); ok {
		return options
	}
	return absent{}
}

func (e *entities) declareClass(c *class) {
	applied := e.classDecorators(c)
	if _, ok := applied.find(typeorm, "ChildEntity"); ok {
		lineage, _ := c.lineage()
		for _, parent := range lineage[1:] {
			if t := e.byClass[parent]; t != nil {
				e.byClass[c] = t
				e.addMembers(t, c, nil, true)
				return
			}
		}
	}
	declared, ok := applied.find(typeorm, "Entity")
	if !ok || e.byClass[c] != nil {
		return
	}
	stated := declared.arg(0)
	if _, ok := stated.(*object); ok {
		stated = option(stated, "name")
	}
	t := e.newEntity(c.name, stated, declared.place)
	e.byClass[c] = t
	e.addMembers(t, c, nil, false)
	if inheritance, ok := applied.find(typeorm, "TableInheritance"); ok {
		column := option(inheritance.arg(0), "column")
		if _, ok := column.(*object); ok {
			column = option(column, "name")
		}
		addColumn(&t.Table, contract.Column{Name: spellOr(column, "type"), Place: inheritance.place})
	}
	if tree, ok := applied.find(typeorm, "Tree"); ok {
		for _, name := range map[string][]string{"materialized-path": {"mpath"}, "nested-set": {"nsleft", "nsright"}}[spell(tree.arg(0))] {
			addColumn(&t.Table, contract.Column{Name: name, Place: tree.place})
		}
		if tree.arg(0) == text("closure-table") {
			e.keep(nil, contract.Table{Name: hole + "_closure", Place: tree.place})
		}
	}
}

// addMembers adds a class's columns and relations. Rare ones belong to only some of the table's rows.
func (e *entities) addMembers(t *entity, c *class, prefixes []string, rare bool) {
	lineage, base := c.lineage()
	if f, ok := base.(*foreign); !isAbsent(base) && (!ok || f.module != typeorm) {
		t.Partial = true
	}
	for _, owner := range lineage {
		for _, d := range e.classDecorators(owner) {
			if i := slices.IndexFunc(d.args, func(v value) bool { _, ok := v.(*list); return ok }); i >= 0 && isUniqueKey(d) {
				t.unique = append(t.unique, flatten(d.args[i]))
			}
		}
	}
	for _, member := range c.allMembers() {
		applied := e.memberDecorators(member)
		if len(applied) < len(member.decorators) && !member.node.Is("method_definition") && !slices.ContainsFunc(applied, func(d decorator) bool { return d.module == typeorm }) {
			t.Partial = true
		}
		if slices.ContainsFunc(applied, isUniqueKey) {
			t.unique = append(t.unique, []value{text(member.name)})
		}
		e.addRelation(t, member, applied, rare)
		d, ok := applied.find(typeorm, "Column", "PrimaryColumn", "PrimaryGeneratedColumn", "CreateDateColumn", "UpdateDateColumn", "DeleteDateColumn", "VersionColumn", "TreeLevelColumn")
		if !ok || !e.step(d.place, len(t.Columns)) {
			continue
		}
		if embedded, ok := e.resolved(d.arg(0)).(*class); ok {
			inner := slices.Clone(prefixes)
			if prefix := option(optionsIn(d.call), "prefix"); isAbsent(prefix) || prefix == boolean(true) {
				inner = append(inner, member.name)
			} else if !isFalse(prefix) {
				inner = append(inner, spell(prefix))
			}
			if e.depth++; e.depth < maxCallDepth {
				e.addMembers(t, embedded, inner, rare)
			}
			e.depth--
			continue
		}
		options := columnOptions(d)
		if rare {
			options.set("nullable", nil)
		}
		column := contract.Column{Name: e.columnName(member.name, option(options, "name"), prefixes), Family: familyOf(member.node), Place: d.place}
		t.addColumn(member.name, column, options)
	}
}

func isUniqueKey(d decorator) bool {
	options := optionsIn(d.call)
	return d.module == typeorm && (d.name == "Unique" || d.name == "Index" && isTrue(option(options, "unique")) && isAbsent(option(options, "where")))
}

// columnOptions says what a decorator means, in the options of a plain column.
func columnOptions(d decorator) *object {
	options := &object{}
	for _, arg := range d.args {
		if _, ok := arg.(*object); ok {
			options.merge(arg)
		} else if d.name != "PrimaryGeneratedColumn" {
			options.set("type", arg)
		}
	}
	switch d.name {
	case "PrimaryGeneratedColumn", "PrimaryColumn":
		options.set("primary", boolean(true))
		if d.name == "PrimaryGeneratedColumn" && d.arg(0) == text("uuid") {
			// Only some databases have the type.
			options.set("type", nil)
		}
	case "DeleteDateColumn":
		options.set("nullable", boolean(true))
	}
	if options.open && options.find("nullable") == nil {
		options.set("nullable", nil)
	}
	return options
}

func (t *entity) addColumn(property string, column contract.Column, options value) {
	if t.columns[property] != nil && slices.Contains(t.columns[property], column.Name) {
		return
	}
	if stated := option(options, "type"); !isAbsent(stated) || !isAbsent(option(options, "enum")) || !isAbsent(option(options, "transformer")) {
		column.Family = ""
		if name, ok := known(stated); ok && !strings.HasPrefix(name, "simple-") {
			column.Type = strings.ToLower(name)
		}
	}
	if isTrue(option(options, "array")) && column.Type != "" {
		column.Type += "[]"
	}
	column.Length, column.Scale = cmp.Or(integer(option(options, "length")), integer(option(options, "precision"))), integer(option(options, "scale"))
	column.Nullable = flag(option(options, "nullable"), false)
	addColumn(&t.Table, column)
	t.columns[property] = []string{column.Name}
	if isTrue(option(options, "primary")) {
		t.PrimaryKey, t.keys = append(t.PrimaryKey, column.Name), append(t.keys, keyColumn{property, column})
	}
	if isTrue(option(options, "unique")) {
		t.Unique = append(t.Unique, []string{column.Name})
	}
}

func (e *entities) addRelation(t *entity, member classMember, applied decorators, rare bool) {
	d, ok := applied.find(typeorm, "ManyToOne", "OneToOne", "ManyToMany", "TreeParent")
	join, owns := applied.find(typeorm, "JoinColumn", "JoinTable")
	if !ok || !owns && d.name != "ManyToOne" && d.name != "TreeParent" {
		return
	}
	r := relation{member.name, d.arg(0), optionsIn(d.call), join.arg(0), d.name == "ManyToMany", d.name == "OneToOne", rare, d.place}
	if d.name == "TreeParent" {
		r.target = text(t.Name)
	}
	if !slices.ContainsFunc(t.relations, func(other relation) bool { return other.property == r.property }) {
		t.relations = append(t.relations, r)
	}
}

func (e *entities) declareSchema(schema value, place contract.Place) {
	t := e.newEntity(spell(option(schema, "name")), option(schema, "tableName"), place)
	columns, relations := (&object{}).merge(option(schema, "columns")), (&object{}).merge(option(schema, "relations"))
	t.Partial = columns.open || relations.open || !isAbsent(option(schema, "embeddeds"))
	for _, property := range columns.keys {
		options := option(columns, property)
		if isTrue(option(options, "deleteDate")) {
			options = (&object{}).merge(options).set("nullable", boolean(true))
		}
		t.addColumn(property, contract.Column{Name: e.columnName(property, option(options, "name"), nil), Place: columns.slots[property].place}, options)
	}
	for _, property := range relations.keys {
		options := option(relations, property)
		kind := spell(option(options, "type"))
		r := relation{property, option(options, "target"), options, option(options, "joinColumn"), kind == "many-to-many", kind == "one-to-one", false, relations.slots[property].place}
		if r.needsTable {
			r.joinedBy = option(options, "joinTable")
		}
		if kind == "many-to-one" || isTrue(r.joinedBy) {
			t.relations = append(t.relations, r)
		}
	}
}

// keysOf lists the primary key of a relation's other end, with a hole when that is not known.
func (e *entities) keysOf(r relation) (table string, keys []keyColumn) {
	target := e.resolved(r.target)
	t := e.byName[spell(target)]
	if c, ok := target.(*class); ok {
		e.declareClass(c)
		t = e.byClass[c]
	}
	if t == nil || len(t.keys) == 0 {
		return hole, []keyColumn{{property: hole, Column: contract.Column{Name: hole}}}
	}
	return strings.TrimPrefix(t.Name, e.prefix), t.keys
}

// references makes the columns that refer to a key: those stated, or else one for each of its parts.
func references(stated value, keys []keyColumn, place contract.Place, name func(keyColumn) string) []contract.Column {
	options := flatten(stated)
	if !slices.ContainsFunc(options, func(o value) bool { return !isAbsent(option(o, "referencedColumnName")) }) {
		options = append(options, slices.Repeat([]value{absent{}}, len(keys))...)[:len(keys)]
	}
	var columns []contract.Column
	for i, o := range options {
		key := keys[min(i, len(keys)-1)]
		if referenced := spellOr(option(o, "referencedColumnName"), key.property); referenced != key.property {
			key = keyColumn{referenced, contract.Column{Name: referenced}}
		}
		column := key.Column
		column.Name, column.Place = spellOr(option(o, "name"), name(key)), place
		columns = append(columns, column)
	}
	return columns
}

func (e *entities) joinColumns(owner *entity, r relation) {
	_, keys := e.keysOf(r)
	for _, column := range references(r.joinedBy, keys, r.place, func(key keyColumn) string { return e.joined(r.property, key.property) }) {
		if column.Nullable = flag(option(r.options, "nullable"), true); r.rare {
			column.Nullable = nil
		}
		addColumn(&owner.Table, column)
		owner.columns[r.property] = append(owner.columns[r.property], column.Name)
	}
	if r.isUnique {
		owner.Unique = append(owner.Unique, owner.columns[r.property])
	}
}

func (e *entities) joinTable(owner *entity, r relation) contract.Table {
	first, firstKeys := e.keysOf(relation{target: text(owner.Name)})
	second, secondKeys := e.keysOf(r)
	table := contract.Table{Name: e.prefix + spellOr(option(r.joinedBy, "name"), snakeCase(first+"_"+r.property+"_"+second)), Source: typeorm, Place: r.place}
	side := func(setting, name string, keys []keyColumn, suffix string) {
		if first != second {
			suffix = ""
		}
		stated := &list{items: []value{option(r.joinedBy, setting), option(r.joinedBy, setting+"s")}}
		for _, column := range references(stated, keys, r.place, func(key keyColumn) string { return e.joined(name, key.Name) + suffix }) {
			table.Columns, table.PrimaryKey = append(table.Columns, column), append(table.PrimaryKey, column.Name)
		}
	}
	side("joinColumn", first, firstKeys, "_1")
	side("inverseJoinColumn", second, secondKeys, "_2")
	return table
}

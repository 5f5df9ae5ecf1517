package jsfacts

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"lattice/judge/contract"
)

// tables applies Sequelize's defaults and associations to the models.
func (d *database) tables() []contract.Table {
	for _, defined := range d.models {
		d.complete(defined)
	}
	for _, a := range d.associations {
		d.associate(a)
	}
	var tables []contract.Table
	for _, defined := range d.models {
		tables = d.keep(tables, defined.table())
	}
	return tables
}

func (d *database) modelOf(v value) *model {
	c, _ := d.resolved(v).(*class)
	return d.byClass[c]
}

func dataType(name string) *object {
	return (&object{}).set("type", &foreign{module: "sequelize", name: name})
}

// add keeps an attribute that is already defined.
func (m *model) add(name string, attribute value, place contract.Place) {
	if m.attributes.slots[name] == nil {
		m.attributes.put(name, &slot{held: attribute, place: place})
	}
}

func (m *model) primaryKeys() []string {
	return slices.DeleteFunc(slices.Clone(m.attributes.keys), func(name string) bool { return !isTrue(option(option(m.attributes, name), "primaryKey")) })
}

// complete adds the attributes that Sequelize gives every model.
func (d *database) complete(m *model) {
	m.options = (&object{}).merge(&d.defaults).merge(m.options)
	if m.keepsID = m.keepsID && len(m.primaryKeys()) == 0 && m.attributes.slots["id"] == nil && !m.attributes.open; m.keepsID {
		m.add("id", dataType("INTEGER").set("primaryKey", boolean(true)), m.place)
	}
	generated := func(setting string, attribute *object) {
		if name := option(m.options, setting); isAbsent(name) || name == boolean(true) {
			m.add(setting, attribute, m.place)
		} else if !isFalse(name) {
			m.add(spell(name), attribute, m.place)
		}
	}
	switch timestamps := flag(option(m.options, "timestamps"), true); {
	case timestamps == nil, m.options.open && m.options.find("timestamps") == nil:
		m.attributes.open = true
	case *timestamps:
		generated("createdAt", dataType("DATE").set("allowNull", boolean(false)))
		generated("updatedAt", dataType("DATE").set("allowNull", boolean(false)))
		if isTrue(option(m.options, "paranoid")) {
			generated("deletedAt", dataType("DATE"))
		}
	}
	if isTrue(option(m.options, "version")) {
		generated("version", dataType("INTEGER").set("allowNull", boolean(false)))
	}
}

// foreignKey is the attribute that refers to a model: the one stated, or else the default.
func (m *model) foreignKey(stated value, alias string, to *model) string {
	if _, ok := stated.(*object); ok {
		stated = option(stated, "name")
	}
	switch {
	case !isAbsent(stated):
		return spell(stated)
	case to == nil:
		return hole
	case m.references[to.class] != "":
		return m.references[to.class]
	}
	singular := spellOr(option(option(to.options, "name"), "singular"), inflection.Singular(to.name))
	return camelize(cmp.Or(alias, singular) + "_" + cmp.Or(append(to.primaryKeys(), "id")...))
}

// refer adds a foreign key, which takes its type from the key that it refers to.
func (m *model) refer(name string, stated, key value, to *model, place contract.Place) {
	attribute := &object{}
	if to != nil {
		referred := option(to.attributes, spellOr(key, cmp.Or(to.primaryKeys()...)))
		if _, ok := referred.(*object); ok {
			referred = option(referred, "type")
		}
		attribute.set("type", referred)
	}
	m.add(name, attribute, place)
	if existing, ok := option(m.attributes, name).(*object); ok {
		m.attributes.slots[name].held = (&object{}).merge(stated).merge(existing)
	}
}

func (d *database) associate(a association) {
	holder, referred, alias, key := d.modelOf(a.source), d.modelOf(a.target), spellOr(option(a.options, "as"), ""), option(a.options, "targetKey")
	switch a.kind {
	case "belongsToMany":
		d.joinThrough(a)
		return
	case "hasOne":
		holder, referred, alias, key = referred, holder, inflection.Singular(alias), option(a.options, "sourceKey")
	case "hasMany":
		holder, referred, alias, key = referred, holder, "", option(a.options, "sourceKey")
	}
	if holder == nil {
		// Any model may be the one that gets the column.
		for _, defined := range d.models {
			defined.attributes.open = true
		}
		return
	}
	stated := option(a.options, "foreignKey")
	holder.refer(holder.foreignKey(stated, alias, referred), stated, key, referred, a.place)
}

func (d *database) joinThrough(a association) {
	source, target := d.modelOf(a.source), d.modelOf(a.target)
	through := d.throughModel(a)
	if through == nil {
		d.gap(a.place, "the join table of this association could not be worked out")
		return
	}
	own, other := option(a.options, "foreignKey"), option(a.options, "otherKey")
	for _, pair := range d.associations {
		if d.step(a.place, 1) && pair.kind == a.kind && pair.place != a.place && d.modelOf(pair.source) == target && d.modelOf(pair.target) == source && d.throughModel(pair) == through {
			if isAbsent(own) {
				own = option(pair.options, "otherKey")
			}
			if isAbsent(other) {
				other = option(pair.options, "foreignKey")
			}
		}
	}
	alias := ""
	if source == target {
		alias = inflection.Singular(spellOr(option(a.options, "as"), ""))
	}
	names := []string{through.foreignKey(own, "", source), through.foreignKey(other, alias, target)}
	through.refer(names[0], own, option(a.options, "sourceKey"), source, a.place)
	through.refer(names[1], other, option(a.options, "targetKey"), target, a.place)
	if through.keepsID {
		through.keepsID = false
		through.attributes.set("id", absent{})
		for _, name := range names {
			through.attributes.slots[name].held = (&object{}).merge(option(through.attributes, name)).set("primaryKey", boolean(true))
		}
	}
}

func (d *database) throughModel(a association) *model {
	through := option(a.options, "through")
	if _, ok := through.(*object); ok {
		through = option(through, "model")
	}
	name, isName := known(through)
	if !isName {
		return d.modelOf(through)
	}
	if source := d.modelOf(a.source); d.registry.slots[name] == nil && source != nil {
		options := (&object{}).set("tableName", through).set("paranoid", boolean(false)).set("underscored", option(source.options, "underscored"))
		for _, setting := range []string{"createdAt", "updatedAt"} {
			options.set(setting, option(source.options, setting))
		}
		if timestamps := option(a.options, "timestamps"); !isAbsent(timestamps) {
			options.set("timestamps", timestamps)
		}
		d.complete(d.modelOf(d.define(nil, through, absent{}, options, a.place)))
	}
	return d.modelOf(option(&d.registry, name))
}

var capital = regexp.MustCompile(`[A-Z]`)

// underscored follows Sequelize in parting every capital from the letter before it.
func (m *model) underscored(name string) string {
	if !isTrue(option(m.options, "underscored")) {
		return name
	}
	return strings.ToLower(strings.TrimPrefix(capital.ReplaceAllString(name, "_$0"), "_"))
}

func (m *model) table() contract.Table {
	name := m.underscored(inflection.Plural(m.name))
	if isTrue(option(m.options, "freezeTableName")) || hasHole(m.name) {
		name = m.name
	}
	table := contract.Table{Name: spellOr(option(m.options, "tableName"), name), Partial: m.attributes.open, Source: "sequelize", Place: m.place}
	named := map[string][]string{}
	for _, key := range m.attributes.keys {
		attribute, ok := option(m.attributes, key).(*object)
		if !ok {
			attribute = (&object{}).set("type", option(m.attributes, key))
		}
		column, isStored := columnOfType(option(attribute, "type"))
		if !isStored || isAbsent(option(m.attributes, key)) {
			continue
		}
		column.Name, column.Place = spellOr(option(attribute, "field"), m.underscored(key)), cmp.Or(m.attributes.slots[key].place, m.place)
		if isAbsent(option(attribute, "type")) {
			column.Family = contract.Family(spellOr(option(attribute, "family"), ""))
		}
		if option(m.attributes, key) != nil && !attribute.open {
			column.Nullable = flag(option(attribute, "allowNull"), true)
		}
		if isTrue(option(attribute, "primaryKey")) && !slices.Contains(table.PrimaryKey, column.Name) {
			table.PrimaryKey, column.Nullable = append(table.PrimaryKey, column.Name), new(false)
		}
		if group, isNamed := option(attribute, "unique").(text); isNamed {
			named[string(group)] = append(named[string(group)], column.Name)
		} else if isTrue(option(attribute, "unique")) {
			table.Unique = append(table.Unique, []string{column.Name})
		}
		addColumn(&table, column)
	}
	for _, group := range slices.Sorted(maps.Keys(named)) {
		table.Unique = append(table.Unique, named[group])
	}
	for _, index := range flatten(option(m.options, "indexes")) {
		if isTrue(option(index, "unique")) && isAbsent(option(index, "where")) {
			var key []string
			for _, field := range flatten(option(index, "fields")) {
				key = append(key, spellOr(option(field, "name"), spell(field)))
			}
			table.Unique = append(table.Unique, key)
		}
	}
	return table
}

// columnOfType gives a Family to the types that each database spells in its own way.
func columnOfType(v value) (column contract.Column, isStored bool) {
	f, ok := v.(*foreign)
	if !ok || !isSequelize(f) {
		return column, true
	}
	sizes := cmp.Or(f.call, &call{})
	for word := range strings.SplitSeq(strings.ReplaceAll(f.name, "()", ""), ".") {
		switch word {
		case "VIRTUAL":
			return column, false
		case "STRING", "CHAR":
			const defaultLength = 255
			column.Type, column.Length = map[string]string{"STRING": "varchar", "CHAR": "char"}[word], integer(sizes.arg(0))
			if len(sizes.args) == 0 {
				column.Length = defaultLength
			}
		case "DECIMAL":
			column.Type, column.Length, column.Scale = "decimal", integer(sizes.arg(0)), integer(sizes.arg(1))
		case "TEXT", "INTEGER", "BIGINT", "SMALLINT", "TINYINT", "MEDIUMINT", "BOOLEAN", "FLOAT", "DOUBLE", "REAL", "JSON", "JSONB", "TIME", "BLOB":
			column.Type = strings.ToLower(word)
		case "DATEONLY":
			column.Type = "date"
		case "DATE":
			column.Family = contract.Time
		}
	}
	return column, true
}

package jsfacts

import (
	"cmp"
	"strings"

	"lattice/judge/contract"
)

// sequelizeChange reports whether it knows a method of the queryInterface.
func (r *migrator) sequelizeChange(method, table string, c *call) bool {
	switch method {
	case "createTable":
		r.sequelizeTable(table, c)
	case "addColumn", "changeColumn":
		column := migratedColumn(spell(c.arg(1)), c.arg(2), c.place)
		switch {
		case method == "addColumn":
			r.ddl.define(table, column)
		case isAbsent(option(c.arg(2), "references")):
			r.ddl.redefine(table, column)
		// Beside a foreign key, Sequelize makes no other change than this.
		case option(c.arg(2), "allowNull") == boolean(false):
			r.ddl.setNullable(table, column.Name, false)
		}
		if isTrue(option(c.arg(2), "unique")) {
			r.ddl.addKey(table, uniqueKey, "", column.Name)
		}
		if isTrue(option(c.arg(2), "primaryKey")) && method == "addColumn" {
			r.ddl.addKey(table, primaryKey, "", column.Name)
		}
	case "addIndex", "addConstraint":
		r.sequelizeKey(table, method, c)
	case "removeIndex", "removeConstraint":
		name := spell(c.arg(1))
		if fields, ok := c.arg(1).(*list); ok {
			name = sequelizeIndexName(table, spellAll(fields))
		}
		r.ddl.dropKey(table, name)
	default:
		return false
	}
	return true
}

func (r *migrator) sequelizeTable(table string, c *call) {
	r.ddl.create(table, r.doubt > 0)
	attributes := (&object{}).merge(c.arg(1))
	var primary []string
	for _, field := range attributes.keys {
		attribute := attributes.slots[field].get()
		column := migratedColumn(spellOr(option(attribute, "field"), field), attribute, attributes.slots[field].place)
		r.ddl.define(table, column)
		if isTrue(option(attribute, "primaryKey")) {
			primary = append(primary, column.Name)
		}
		if isTrue(option(attribute, "unique")) {
			r.ddl.addKey(table, uniqueKey, "", column.Name)
		}
	}
	if attributes.open {
		r.ddl.define(table, contract.Column{Name: hole})
	}
	r.ddl.addKey(table, primaryKey, "", primary...)
	keys := (&object{}).merge(option(c.arg(2), "uniqueKeys"))
	for _, name := range keys.keys {
		r.ddl.addKey(table, uniqueKey, name, spellAll(option(option(keys, name), "fields"))...)
	}
}

// migratedColumn states what a model may leave open: a migration's column is nullable unless it says otherwise.
func migratedColumn(name string, attribute value, place contract.Place) contract.Column {
	column, _ := sequelizeColumn(name, attribute, place)
	options, isObject := attribute.(*object)
	if column.Nullable == nil && (isSetting(attribute) || isObject && !options.open && isAbsent(option(options, "allowNull"))) {
		column.Nullable = new(!isTrue(option(attribute, "autoIncrement")))
	}
	return column
}

func (r *migrator) sequelizeKey(table, method string, c *call) {
	options, fields := c.arg(2), c.arg(1)
	if _, ok := fields.(*list); !ok {
		options, fields = fields, option(fields, "fields")
	}
	var columns []string
	for _, field := range itemsOf(fields) {
		columns = append(columns, spellOr(option(field, "attribute"), nameOf(field)))
	}
	name := spellOr(option(options, "name"), spellOr(option(options, "indexName"), ""))
	switch kind := strings.ToUpper(spellOr(option(options, "type"), "")); {
	case kind == primaryKey:
		r.ddl.addKey(table, primaryKey, cmp.Or(name, table+"_"+strings.Join(columns, "_")+"_pk"), columns...)
	case kind == uniqueKey && method == "addConstraint":
		r.ddl.addKey(table, uniqueKey, cmp.Or(name, table+"_"+strings.Join(columns, "_")+"_uk"), columns...)
	case kind == uniqueKey, isTrue(option(options, "unique")):
		r.ddl.addKey(table, uniqueKey, cmp.Or(name, sequelizeIndexName(table, columns)), columns...)
	}
}

func sequelizeIndexName(table string, columns []string) string {
	return underscored(table + "_" + strings.Join(columns, "_"))
}

// typeormChange reports whether it knows a method of the queryRunner.
func (r *migrator) typeormChange(method, table string, c *call) bool {
	_, isList := c.arg(1).(*list)
	switch columns := option(optionsIn(c.arg(0)), "columns"); {
	case method == "createTable" && !isAbsent(columns):
		r.ddl.create(table, r.doubt > 0)
		r.typeormColumns(table, columns, r.ddl.define)
		r.typeormKeys(table, option(optionsIn(c.arg(0)), "uniques"), true)
		r.typeormKeys(table, option(optionsIn(c.arg(0)), "indices"), false)
	case method == "addColumn" && isSetting(c.arg(1)), method == "addColumns" && isList:
		r.typeormColumns(table, c.arg(1), r.ddl.define)
	case method == "changeColumn" && !isAbsent(option(optionsIn(c.arg(2)), "name")):
		r.ddl.renameColumn(table, nameOf(c.arg(1)), nameOf(c.arg(2)))
		r.typeormColumns(table, c.arg(2), r.ddl.redefine)
	case method == "createIndex" && isSetting(c.arg(1)), method == "createIndices", strings.HasPrefix(method, "createUniqueConstraint"):
		r.typeormKeys(table, c.arg(1), strings.Contains(method, "Unique"))
	case method == "dropIndex", method == "dropUniqueConstraint":
		r.ddl.dropKey(table, nameOf(c.arg(1)))
	case method == "createPrimaryKey":
		r.ddl.addKey(table, primaryKey, "", spellAll(c.arg(1))...)
	case method == "dropPrimaryKey":
		r.ddl.dropKey(table, table+"_pkey")
	default:
		return false
	}
	return true
}

func (r *migrator) typeormColumns(table string, columns value, define func(string, contract.Column)) {
	var primary []string
	for _, stated := range flatten(columns) {
		options := (&object{}).merge(optionsIn(stated))
		column := contract.Column{Name: nameOf(options), Type: strings.ToLower(spell(option(options, "type")))}
		if name := options.find("name"); name != nil {
			column.Place = name.place
		}
		if column.Type == "enum" || isTrue(option(options, "isArray")) {
			column.Type = ""
		} else if !strings.ContainsAny(column.Type, "( ") || column.Type == "character varying" {
			column.Length, column.Scale = cmp.Or(integer(option(options, "length")), integer(option(options, "precision"))), integer(option(options, "scale"))
		}
		if nullable, certain := truth(option(options, "isNullable")); certain && !options.open {
			column.Nullable = new(nullable)
		}
		define(table, column)
		if isTrue(option(options, "isPrimary")) {
			primary = append(primary, column.Name)
		}
		if isTrue(option(options, "isUnique")) {
			r.ddl.addKey(table, uniqueKey, "", column.Name)
		}
	}
	r.ddl.addKey(table, primaryKey, "", primary...)
}

func (r *migrator) typeormKeys(table string, keys value, allUnique bool) {
	for _, key := range flatten(keys) {
		if key = optionsIn(key); allUnique || isTrue(option(key, "isUnique")) {
			r.ddl.addKey(table, uniqueKey, spellOr(option(key, "name"), ""), spellAll(option(key, "columnNames"))...)
		}
	}
}

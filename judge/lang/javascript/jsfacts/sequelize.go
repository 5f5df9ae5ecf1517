package jsfacts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"lattice/judge/contract"
	"lattice/judge/lazy"
)

const sequelizeModule = "sequelize"

var (
	// mayModel chooses the files and functions to look into. The syntax decides what they hold.
	mayModel = lazy.Regexp(`\.(define|init)\s*[(<]|\.(belongsTo|belongsToMany|hasMany|hasOne)\s*\(|new \S*Sequelize\(`)
	capital  = lazy.Regexp(`\B[A-Z]`)
	// sequelizeTypes has the types that are alike in all databases, and sequelizeFamilies those that are not.
	sequelizeTypes = map[string]string{
		"STRING": "varchar", "CHAR": "char", "TEXT": "text", "INTEGER": "integer", "BIGINT": "bigint", "SMALLINT": "smallint", "TINYINT": "tinyint",
		"MEDIUMINT": "mediumint", "DOUBLE": "double precision", "REAL": "real", "DECIMAL": "decimal", "BOOLEAN": "boolean",
		"DATEONLY": "date", "TIME": "time", "JSON": "json", "JSONB": "jsonb",
	}
	sequelizeFamilies = map[string]contract.Family{"DATE": contract.Time, "UUID": contract.Text, "BLOB": contract.Bytes, "FLOAT": contract.Decimal}
)

// sequelize collects models as they are defined, and makes tables of them once all are known.
type sequelize struct {
	*machine
	// defaults are the connection's options for every model.
	defaults     object
	models       []*sequelizeModel
	byValue      map[*object]*sequelizeModel
	byName       map[string]*sequelizeModel
	associations []*call
	followed     map[*node]bool
}

type sequelizeModel struct {
	draft
	name                string
	attributes, options value
	// automaticKey means that it has the id which Sequelize adds.
	automaticKey bool
}

func readSequelize(p *project) contract.Facts {
	if len(p.mentioning(sequelizeModule, "Sequelize")) == 0 {
		return contract.Facts{}
	}
	r := &sequelize{byValue: map[*object]*sequelizeModel{}, byName: map[string]*sequelizeModel{}, followed: map[*node]bool{}}
	r.machine = newMachine(p, contract.Tables, r)
	files := slices.DeleteFunc(p.mentioning(sequelizeModule, "Sequelize", "DataTypes", ".belongsTo", ".hasMany", ".hasOne"), func(file string) bool {
		return !mayModel().Match(p.content(file))
	})
	r.run(files)
	r.exploreUnrun()
	r.defineClasses()
	r.visit(p.mentioning("define:"), func(n *node, in *module) {
		if setting := n.Field("value"); len(r.defaults.keys) == 0 && n.Field("key").String() == "define" && hasKey(setting, "underscored", "freezeTableName", "timestamps") {
			r.defaults.merge(r.eval(setting, in.scope))
		}
	})
	r.visit(files, func(n *node, in *module) {
		if method := methodCalled(n); !r.followed[n] && (method == "define" || method == "init") && strings.Contains(n.Text, "DataTypes.") {
			r.gap(in.place(n), "this model's definition could not be followed")
		}
	})
	for _, model := range r.models {
		r.build(model)
	}
	r.associate()
	r.associateClasses()
	var tables []contract.Table
	for _, model := range r.models {
		tables = append(tables, model.finish())
	}
	return r.tableFacts(tables)
}

// exploreUnrun passes over the associations that a model replaced before its loader ran them.
func (r *sequelize) exploreUnrun() {
	associated := map[*scope]bool{}
	for model := range r.byValue {
		if f, ok := option(model, "associate").(*function); ok && r.usage[f.node].calls > 0 && f.owner == nil && f.scope.parent != nil {
			associated[f.scope] = true
		}
	}
	r.unrun(&r.closures, func(f *function) {
		if !associated[f.scope] {
			r.explore(f)
		}
	})
}

// explore runs a function that only a loader would call. Its parameters stand for the connection, the types or the models.
func (r *sequelize) explore(f *function) {
	if !mayModel().MatchString(f.node.Text) {
		return
	}
	c := &call{place: f.place()}
	if f.owner != nil && has(f.node, "static") {
		c.this = f.owner
	}
	for range f.parameters() {
		c.args = append(c.args, &foreign{module: sequelizeModule, name: "given"})
	}
	r.enter(f, c)
}

func methodCalled(n *node) string { return unwrap(n.Field("function")).Field("property").String() }

func (r *sequelize) intercept(callee value, c *call) value {
	f, _ := callee.(*foreign)
	ofSequelize := f != nil && f.module == sequelizeModule
	switch method := methodCalled(c.node); {
	case ofSequelize && c.node.Is("new_expression"):
		r.defaults.merge(option(c.arg(len(c.args)-1), "define"))
	case method == "define" && len(c.args) > 1 && (ofSequelize || strings.Contains(c.node.Text, "DataTypes.") || strings.Contains(strings.ToLower(c.node.Text), sequelizeModule)):
		defined := (&object{open: true}).set("name", c.arg(0)).set("prototype", &object{})
		r.define(defined, spell(c.arg(0)), c.arg(1), c.arg(2), c)
		return defined
	case method == "init":
		if model, ok := c.this.(*class); ok && (ofSequelize || !isAbsent(option(c.arg(1), sequelizeModule))) {
			r.define(&model.statics, spellOr(option(c.arg(1), "modelName"), model.name), c.arg(0), c.arg(1), c)
			r.byName[model.name] = cmp.Or(r.byName[model.name], r.byValue[&model.statics])
			return model
		}
	case method == "belongsTo", method == "belongsToMany", method == "hasMany", method == "hasOne", method == "removeAttribute":
		r.effects++
		r.associations = append(r.associations, c)
	}
	return nil
}

func (r *sequelize) define(identity *object, name string, attributes, options value, c *call) {
	r.effects++
	r.followed[c.node] = true
	model := r.byName[name]
	if model == nil || model.Place != c.place {
		model = &sequelizeModel{draft: newDraft("", sequelizeModule, c.place), name: name}
		r.models = append(r.models, model)
	}
	model.attributes, model.options = attributes, options
	r.byValue[identity], r.byName[name] = model, model
}

// spelled is a name as the model's options have it in the database.
func (s *sequelizeModel) spelled(name string) string {
	if isTrue(option(s.options, "underscored")) {
		return underscored(name)
	}
	return name
}

func underscored(name string) string {
	return strings.ToLower(capital().ReplaceAllStringFunc(name, func(letter string) string { return "_" + letter }))
}

func (r *sequelize) build(model *sequelizeModel) {
	options := (&object{}).merge(&r.defaults).merge(model.options)
	attributes := (&object{}).merge(model.attributes)
	model.options, model.Partial = options, attributes.open || options.open
	switch model.Name = spellOr(option(options, "tableName"), ""); {
	case model.Name != "":
	case options.open:
		model.Name = hole
	case isTrue(option(options, "freezeTableName")):
		model.Name = model.name
	default:
		model.Name = model.spelled(inflection.Plural(model.name))
	}
	groups := map[string]int{}
	for _, field := range attributes.keys {
		attribute := attributes.slots[field].get()
		if !model.attribute(field, attribute, cmp.Or(attributes.slots[field].place, model.Place)) {
			continue
		}
		if isTrue(option(attribute, "primaryKey")) {
			model.PrimaryKey = append(model.PrimaryKey, field)
		}
		if unique := option(attribute, "unique"); isTrue(unique) {
			// Fields that give the same name share one key.
			group, _ := option(unique, "name").(text)
			if name, ok := unique.(text); ok {
				group = name
			}
			if _, seen := groups[string(group)]; !seen || group == "" {
				groups[string(group)], model.Unique = len(model.Unique), append(model.Unique, nil)
			}
			model.Unique[groups[string(group)]] = append(model.Unique[groups[string(group)]], field)
		}
	}
	for _, index := range itemsOf(option(options, "indexes")) {
		if isTrue(option(index, "unique")) && isAbsent(option(index, "where")) {
			model.Unique = append(model.Unique, spellAll(option(index, "fields")))
		}
	}
	if model.PrimaryKey == nil && !attributes.open {
		model.automaticKey, model.PrimaryKey = true, []string{"id"}
		model.add("id", contract.Column{Name: "id", Type: "integer", Place: model.Place})
	}
	model.timestamps()
}

func (s *sequelizeModel) timestamps() {
	automatic := func(key string, column contract.Column) {
		if name, ok := option(s.options, key).(text); ok {
			key = string(name)
		}
		if column.Name, column.Place = s.spelled(key), s.Place; s.names[key] == "" && option(s.options, key) != boolean(false) {
			s.add(key, column)
		}
	}
	if isTrue(option(s.options, "version")) {
		automatic("version", contract.Column{Type: "integer", Nullable: new(false)})
	}
	if option(s.options, "timestamps") == boolean(false) {
		return
	}
	automatic("createdAt", contract.Column{Family: contract.Time, Nullable: new(false)})
	automatic("updatedAt", contract.Column{Family: contract.Time, Nullable: new(false)})
	if isTrue(option(s.options, "paranoid")) {
		automatic("deletedAt", contract.Column{Family: contract.Time, Nullable: new(true)})
	}
}

// attribute reports whether it adds a column.
func (s *sequelizeModel) attribute(field string, attribute value, place contract.Place) bool {
	column, stored := sequelizeColumn(spellOr(option(attribute, "field"), s.spelled(field)), attribute, place)
	return stored && s.add(field, column)
}

func sequelizeColumn(name string, attribute value, place contract.Place) (column contract.Column, stored bool) {
	column = contract.Column{Name: name, Place: place}
	dataType := attribute
	if options, ok := attribute.(*object); ok {
		dataType = option(options, "type")
	}
	if f, ok := dataType.(*foreign); ok {
		for part := range strings.SplitSeq(strings.ReplaceAll(f.name, "()", ""), ".") {
			if part == "VIRTUAL" {
				return column, false
			}
			column.Type, column.Family = cmp.Or(column.Type, sequelizeTypes[part]), cmp.Or(column.Family, sequelizeFamilies[part])
		}
		if column.Type == "text" && f.call != nil {
			// Only MySQL has texts of several sizes.
			column.Type, column.Family = "", contract.Text
		} else if strings.Contains(f.name, "()") && f.call != nil && column.Type != "" {
			column.Length, column.Scale = integer(f.call.arg(0)), integer(f.call.arg(1))
		} else if column.Type == "varchar" {
			column.Length = 255
		}
	}
	// Migrations make the table, and a model often leaves out what they forbid.
	if allowed, ok := option(attribute, "allowNull").(boolean); ok {
		column.Nullable = new(bool(allowed))
	}
	return column, true
}

package jsfacts

import (
	"slices"

	"github.com/jinzhu/inflection"

	"lattice/judge/contract"
)

// modelOf finds a model by its value, or else by the name under which the code looks it up.
func (r *sequelize) modelOf(v value, source *node) *sequelizeModel {
	if model := r.byValue[propertiesOf(v)]; model != nil {
		return model
	}
	if f, ok := v.(*foreign); ok && r.byName[lastName(f.name)] != nil {
		return r.byName[lastName(f.name)]
	}
	if name, ok := v.(text); ok {
		return r.byName[string(name)]
	}
	return r.byName[lastName(source.String())]
}

func (r *sequelize) sides(c *call) (source, target *sequelizeModel) {
	return r.modelOf(c.this, unwrap(c.node.Field("function")).Field("object")), r.modelOf(c.arg(0), c.node.Field("arguments").First())
}

func (r *sequelize) associate() {
	// pairs has the key that each side of a many-to-many association states for itself.
	pairs := map[[2]*sequelizeModel]value{}
	for _, c := range r.associations {
		if source, _ := r.sides(c); source != nil && methodCalled(c.node) == "belongsToMany" {
			pairs[[2]*sequelizeModel{r.through(source, c), source}] = option(c.arg(1), "foreignKey")
		}
	}
	for _, c := range r.associations {
		source, target := r.sides(c)
		key, alias := option(c.arg(1), "foreignKey"), option(c.arg(1), "as")
		switch method := methodCalled(c.node); {
		case method == "removeAttribute":
			source.remove(spell(c.arg(0)))
		case method == "belongsTo" && source != nil:
			source.refer(target, key, spellOr(alias, target.singular()), c)
		case method == "hasMany" && target != nil:
			target.refer(source, key, source.singular(), c)
		case method == "hasOne" && target != nil:
			target.refer(source, key, inflection.Singular(spellOr(alias, source.singular())), c)
		case method == "belongsToMany" && source != nil && r.through(source, c) != nil:
			through, other, otherName := r.through(source, c), option(c.arg(1), "otherKey"), target.singular()
			if paired, ok := pairs[[2]*sequelizeModel{through, target}]; target == source {
				otherName = inflection.Singular(spell(alias))
			} else if ok && isAbsent(other) {
				other = paired
			}
			keys := []string{through.refer(source, key, source.singular(), c), through.refer(target, other, otherName, c)}
			if through.automaticKey {
				through.remove("id")
				through.automaticKey, through.PrimaryKey = false, keys
			}
		case len(r.models) > 0:
			r.gap(c.place, "the models of this association could not be found")
		}
	}
}

// through finds the model of a join table, and makes it when only its name is given.
func (r *sequelize) through(source *sequelizeModel, c *call) *sequelizeModel {
	named := option(c.arg(1), "through")
	if inner := option(named, "model"); !isAbsent(inner) {
		named = inner
	}
	name, isText := named.(text)
	if model := r.modelOf(named, nil); model != nil || !isText {
		return model
	}
	options := (&object{}).set("tableName", name).set("underscored", option(source.options, "underscored"))
	if timestamps := option(c.arg(1), "timestamps"); !isAbsent(timestamps) {
		options.set("timestamps", timestamps)
	}
	r.define(options, string(name), absent{}, options, c)
	r.build(r.byValue[options])
	return r.byValue[options]
}

func (s *sequelizeModel) singular() string {
	if s == nil {
		return hole
	}
	return spellOr(option(option(s.options, "name"), "singular"), inflection.Singular(s.name))
}

// refer adds a foreign key, unless the model has the field, and gives the field's name.
func (s *sequelizeModel) refer(to *sequelizeModel, key value, stem string, c *call) string {
	primary := hole
	if to != nil && len(to.PrimaryKey) > 0 {
		primary = to.PrimaryKey[0]
	}
	field := spellOr(key, camelCase(stem+"_"+primary))
	if _, ok := key.(*object); ok {
		field = spellOr(option(key, "name"), camelCase(stem+"_"+primary))
	}
	if s.names[field] == "" {
		s.attribute(field, key, c.place)
	}
	return field
}

func (s *sequelizeModel) remove(field string) {
	if s == nil {
		return
	}
	columns, name := s.Columns, s.names[field]
	s.Columns, s.positions = nil, map[string]int{}
	for _, column := range slices.DeleteFunc(columns, func(column contract.Column) bool { return column.Name == name }) {
		s.add(column.Name, column)
	}
	delete(s.names, field)
}

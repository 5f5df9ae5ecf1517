package jsfacts

import (
	"slices"
)

const sequelizeTypeScript = "sequelize-typescript"

var (
	// attributeFlags are the decorators that set one of an attribute's options.
	attributeFlags = map[string]string{"PrimaryKey": "primaryKey", "AllowNull": "allowNull", "Unique": "unique"}
	// timestampOptions are the decorators that name one of a model's automatic fields.
	timestampOptions = map[string]string{"CreatedAt": "createdAt", "UpdatedAt": "updatedAt", "DeletedAt": "deletedAt"}
	inferredTypes    = map[string]string{"string": "STRING", "number": "INTEGER", "bigint": "BIGINT", "boolean": "BOOLEAN", "Date": "DATE", "Buffer": "BLOB"}
)

// defineClasses turns the decorators of sequelize-typescript into the options that it gives Sequelize.
func (r *sequelize) defineClasses() {
	r.run(r.mentioning("@Table"))
	for _, c := range slices.Clone(r.classes) {
		declared, ok := r.classDecorators(c).find(sequelizeTypeScript, "Table")
		if !ok {
			continue
		}
		options, attributes := &object{}, &object{}
		lineage, base := c.lineage()
		if f, ok := base.(*foreign); !ok || f.module != sequelizeTypeScript {
			attributes.open = true
		}
		for _, owner := range slices.Backward(lineage) {
			if table, ok := r.classDecorators(owner).find(sequelizeTypeScript, "Table"); ok {
				options.merge(table.arg(0))
			}
			for _, member := range owner.members {
				r.defineMember(member, attributes, options)
			}
		}
		r.define(&c.statics, spellOr(option(options, "modelName"), c.name), attributes, options, declared.call)
	}
}

func (r *sequelize) defineMember(member classMember, attributes, options *object) {
	applied := r.memberDecorators(member)
	attribute := (&object{}).merge(option(attributes, member.name))
	column, isColumn := applied.find(sequelizeTypeScript, "Column")
	if _, hasOptions := column.arg(0).(*object); hasOptions {
		attribute.merge(column.arg(0))
	} else if len(column.args) > 0 {
		attribute.set("type", column.arg(0))
	}
	if isColumn && isAbsent(option(attribute, "type")) {
		attribute.set("type", &foreign{name: inferredTypes[member.node.Field("type").First().String()]})
	}
	for _, d := range applied {
		switch {
		case d.module != sequelizeTypeScript:
		case attributeFlags[d.name] != "":
			attribute.set(attributeFlags[d.name], append(slices.Clone(d.args), boolean(true))[0])
		case d.name == "ForeignKey":
			isColumn = true
		case timestampOptions[d.name] != "":
			options.set(timestampOptions[d.name], text(member.name)).set("timestamps", boolean(true))
			if d.name == "DeletedAt" {
				options.set("paranoid", boolean(true))
			}
		case d.name == "Index" && isTrue(option(d.arg(0), "unique")):
			attribute.set("unique", d.arg(0))
		}
	}
	if isColumn {
		attributes.put(member.name, &slot{held: attribute, place: member.owner.scope.module.place(member.node.Field("name"))})
	}
}

// associateClasses needs no default names: a key that an association does not name must be declared as a field.
func (r *sequelize) associateClasses() {
	for _, c := range slices.Clone(r.classes) {
		source := r.byValue[&c.statics]
		if source == nil {
			continue
		}
		for _, member := range c.allMembers() {
			declared, ok := r.memberDecorators(member).find(sequelizeTypeScript, "BelongsTo", "HasOne", "HasMany", "BelongsToMany")
			if !ok {
				continue
			}
			target, key := r.modelOf(r.resolved(declared.arg(0)), nil), declared.arg(1)
			if _, hasOptions := key.(*object); hasOptions {
				key = option(key, "foreignKey")
			}
			switch {
			case declared.name == "BelongsToMany":
				r.joinThrough(declared)
			case isAbsent(key):
			case declared.name == "BelongsTo":
				source.refer(target, key, member.name, declared.call)
			case target != nil:
				target.refer(source, key, source.singular(), declared.call)
			}
		}
	}
}

// joinThrough takes its automatic id from a join table, whose two foreign keys replace it.
func (r *sequelize) joinThrough(declared decorator) {
	named := declared.arg(1)
	for _, key := range []string{"through", "model"} {
		if inner := option(named, key); !isAbsent(inner) {
			named = inner
		}
	}
	if through := r.modelOf(r.resolved(named), nil); through == nil {
		r.gaps = append(r.gaps, tableGap(spell(named), "the join table of this association is not read", declared.place))
	} else if through.automaticKey {
		through.remove("id")
		through.automaticKey, through.PrimaryKey = false, nil
	}
}

package jsfacts

import (
	"cmp"

	"lattice/judge/contract"
)

// target finds the entity that a relation names, by a thunk or by a text.
func (r *typeorm) target(named value) *entity {
	named = r.resolved(named)
	if c, ok := named.(*class); ok {
		return r.entities[c]
	}
	for _, c := range r.classes {
		if e := r.entities[c]; e != nil && (c.name == spell(named) || e.Name == spell(named)) {
			return e
		}
	}
	return nil
}

// joins gives the options of each column that refers to an entity, which may be unknown.
func joins(stated value, target *entity) []value {
	if all := flatten(stated); len(all) > 0 {
		return all
	}
	if target == nil || len(target.keys) == 0 {
		return []value{absent{}}
	}
	var all []value
	for _, key := range target.keys {
		all = append(all, (&object{}).set("referencedColumnName", text(key)))
	}
	return all
}

// referenced is the property that a join column refers to.
func referenced(join value, target *entity) string {
	if target == nil || len(target.keys) == 0 {
		return spellOr(option(join, "referencedColumnName"), hole)
	}
	return spellOr(option(join, "referencedColumnName"), target.keys[0])
}

// reference is a column with the type of the one that it refers to.
func (e *entity) reference(property, name string, place contract.Place) contract.Column {
	var column contract.Column
	if e != nil {
		column = e.column(property)
	}
	column.Name, column.Place, column.Nullable = name, place, nil
	return column
}

func (r *typeorm) relation(e *entity, member classMember, declared decorator, at embedding) {
	applied, target := r.memberDecorators(member), e
	if declared.name != "TreeParent" {
		target = r.target(declared.arg(0))
	}
	if joinTable, ok := applied.find(typeormModule, "JoinTable"); ok {
		r.joinTable(e, target, member.name, joinTable)
	}
	joinColumn, owns := applied.find(typeormModule, "JoinColumn")
	if !owns && declared.name != "ManyToOne" && declared.name != "TreeParent" {
		return
	}
	options := declared.arg(len(declared.args) - 1)
	for _, join := range joins(joinColumn.arg(0), target) {
		property := referenced(join, target)
		name := spellOr(option(join, "name"), r.joined(member.name, property))
		if len(at.prefixes) > 0 {
			name = r.columnName(name, name, at)
		}
		column := target.reference(property, name, declared.place)
		column.Nullable = new(option(options, "nullable") != boolean(false) || at.optional)
		e.add(member.name, column)
		if isTrue(option(options, "primary")) {
			e.PrimaryKey = append(e.PrimaryKey, name)
		}
		if declared.name == "OneToOne" && len(joins(joinColumn.arg(0), target)) == 1 {
			e.Unique = append(e.Unique, []string{name})
		}
	}
}

func (r *typeorm) joinTable(owner, target *entity, property string, declared decorator) {
	if target == nil {
		target = &entity{draft: newDraft(hole, typeormModule, declared.place)}
	}
	options := declared.arg(0)
	table := newDraft(spellOr(option(options, "name"), snakeCase(owner.Name+"_"+property+"_"+target.Name)), typeormModule, declared.place)
	var columns []contract.Column
	for i, side := range []*entity{owner, target} {
		key := []string{"joinColumn", "inverseJoinColumn"}[i]
		for _, join := range joins(either(option(options, key), option(options, key+"s")), side) {
			property := referenced(join, side)
			name := spellOr(option(join, "name"), r.joined(side.Name, cmp.Or(side.names[property], property)))
			columns = append(columns, side.reference(property, name, declared.place))
		}
	}
	if len(columns) == 2 && columns[0].Name == columns[1].Name {
		columns[0].Name, columns[1].Name = columns[0].Name+"_1", columns[1].Name+"_2"
	}
	for _, column := range columns {
		table.add(column.Name, column)
		table.PrimaryKey = append(table.PrimaryKey, column.Name)
	}
	r.joinTables = append(r.joinTables, table.finish())
}

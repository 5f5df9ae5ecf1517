package jsfacts

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/contract"
)

const typeormModule = "typeorm"

var typeormColumns = []string{
	"Column", "PrimaryColumn", "PrimaryGeneratedColumn", "CreateDateColumn", "UpdateDateColumn", "DeleteDateColumn", "VersionColumn", "ObjectIdColumn",
}

// typeorm reads entities. Their relations come last, as those need the keys of both sides.
type typeorm struct {
	*machine
	// snake is set by the usual snake-case naming strategy, and renames by any other.
	snake, renames bool
	prefix         string
	entities       map[*class]*entity
	relations      []func()
	joinTables     []contract.Table
}

type entity struct {
	draft
	// keys are the properties of the primary key.
	keys []string
}

// embedding is where the members of a class go in an entity.
type embedding struct {
	prefixes []string
	depth    int
	// optional marks the members of a child that shares its parent's table.
	optional bool
}

func readTypeORM(p *project) contract.Facts {
	r := &typeorm{machine: newMachine(p, contract.Tables, inert{}), entities: map[*class]*entity{}}
	if len(p.mentioning(quoted(typeormModule)...)) == 0 {
		return contract.Facts{}
	}
	r.settings()
	r.run(p.mentioning("Entity(", "@Entity"))
	var entities []*entity
	classes := slices.Clone(r.classes)
	for _, c := range classes {
		if declared, ok := r.classDecorators(c).find(typeormModule, "Entity"); ok {
			// TypeORM refuses an entity with no key, so an abstract one is only there to be extended.
			if e := r.entity(c, declared); e.Partial || len(e.keys) > 0 || !c.node.Is("abstract_class_declaration") {
				entities = append(entities, e)
			}
		}
	}
	for _, c := range classes {
		if _, ok := r.classDecorators(c).find(typeormModule, "ChildEntity"); ok {
			lineage, _ := c.lineage()
			if i := slices.IndexFunc(lineage, func(base *class) bool { return r.entities[base] != nil }); i >= 0 {
				r.entities[c] = r.entities[lineage[i]]
				r.members(r.entities[c], c, embedding{optional: true})
			}
		}
	}
	for _, relate := range r.relations {
		relate()
	}
	tables := r.joinTables
	for _, e := range entities {
		tables = append(tables, e.finish())
	}
	for i := range tables {
		tables[i].Name, tables[i].Partial = r.prefix+tables[i].Name, tables[i].Partial || r.renames
	}
	return r.tableFacts(tables)
}

// settings looks for what changes every name, and for entities that are not classes.
func (r *typeorm) settings() {
	r.visit(r.mentioning("namingStrategy", "entityPrefix", "EntitySchema"), func(n *node, in *module) {
		switch key, setting := n.Field("key").String(), n.Field("value"); {
		case key == "namingStrategy" && strings.Contains(setting.String(), "Snake"):
			r.snake = true
		case key == "namingStrategy":
			r.renames = true
			r.gap(in.place(n), "a naming strategy of the project's own is not read")
		case key == "entityPrefix":
			r.prefix = spellOr(r.eval(setting, in.scope), "")
		case lastName(n.Field("constructor").String()) == "EntitySchema":
			r.gap(in.place(n), "an EntitySchema is not read")
		}
	})
}

// nameAndOptions reads arguments that are a text, options, or both. Options that are not known are open.
func nameAndOptions(args []value, key string) (string, *object) {
	options := &object{}
	for i, arg := range args {
		if name, ok := arg.(text); ok {
			options.set(key, name)
		} else if f, ok := arg.(*foreign); i > 0 || !ok || f.module != "" || strings.Contains(f.name, ".") {
			options.merge(arg)
		}
	}
	return spellOr(option(options, key), ""), options
}

func (r *typeorm) entity(c *class, declared decorator) *entity {
	name, options := nameAndOptions(declared.args, "name")
	if name == "" && options.open {
		name = hole
	}
	e := &entity{draft: newDraft(cmp.Or(name, snakeCase(c.name)), typeormModule, declared.place)}
	r.entities[c] = e
	r.members(e, c, embedding{})
	return e
}

func (r *typeorm) members(e *entity, c *class, at embedding) {
	lineage, base := c.lineage()
	if f, ok := base.(*foreign); !isAbsent(base) && (!ok || f.module != typeormModule && !strings.HasPrefix(f.module, "@nestjs/")) {
		e.Partial = true
	}
	for _, member := range c.allMembers() {
		applied := r.memberDecorators(member)
		if declared, ok := applied.find(typeormModule, typeormColumns...); ok {
			r.column(e, member, declared, at)
		}
		if declared, ok := applied.find(typeormModule, "ManyToOne", "OneToOne", "ManyToMany", "TreeParent"); ok {
			r.relations = append(r.relations, func() { r.relation(e, member, declared, at) })
		}
		if index, ok := applied.find(typeormModule, "Index"); ok && isUniqueIndex(index) {
			e.Unique = append(e.Unique, []string{member.name})
		}
	}
	for _, owner := range lineage {
		for _, declared := range r.classDecorators(owner) {
			r.classDecorator(e, declared)
		}
	}
}

func isUniqueIndex(index decorator) bool {
	options := index.arg(len(index.args) - 1)
	return isTrue(option(options, "unique")) && isAbsent(option(options, "where"))
}

func (r *typeorm) classDecorator(e *entity, declared decorator) {
	switch {
	case declared.module != typeormModule:
	case declared.name == "Unique", declared.name == "Index" && isUniqueIndex(declared):
		for _, arg := range declared.args {
			if fields, ok := arg.(*list); ok {
				e.Unique = append(e.Unique, spellAll(fields))
			}
		}
	case declared.name == "TableInheritance":
		name, _ := nameAndOptions([]value{option(declared.arg(0), "column")}, "name")
		e.add(name, contract.Column{Name: cmp.Or(name, "type"), Place: declared.place})
	case declared.name == "Tree" && spell(declared.arg(0)) == "materialized-path":
		e.add("mpath", contract.Column{Name: "mpath", Family: contract.Text, Nullable: new(true), Place: declared.place})
	case declared.name == "Tree" && spell(declared.arg(0)) == "nested-set":
		for _, name := range []string{"nsleft", "nsright"} {
			e.add(name, contract.Column{Name: name, Family: contract.Integer, Nullable: new(false), Place: declared.place})
		}
	case declared.name == "Tree" && spell(declared.arg(0)) != "adjacency-list":
		e.Partial = true
		r.gaps = append(r.gaps, contract.Gap{Kind: contract.Tables, Reason: "what a tree adds to an entity is not read", Prefix: e.Name, Place: declared.place})
	}
}

func (r *typeorm) column(e *entity, member classMember, declared decorator, at embedding) {
	if thunk, ok := declared.arg(0).(*function); ok {
		r.embed(e, member, r.resolved(thunk), option(declared.arg(1), "prefix"), at)
		return
	}
	stated, options := nameAndOptions(declared.args, "type")
	e.Partial = e.Partial || options.open
	column := contract.Column{Name: r.columnName(member.name, spellOr(option(options, "name"), ""), at), Place: member.owner.scope.module.place(member.node.Field("name"))}
	if stated == "increment" || stated == "identity" || stated == "rowid" || strings.HasPrefix(stated, "simple-") || strings.Contains(stated, hole) {
		stated = ""
	}
	switch {
	case isTrue(option(options, "array")):
	case stated == "uuid" && declared.name == "PrimaryGeneratedColumn":
		// Only some databases have the type.
		column.Family = contract.Text
	case stated != "":
		column.Type = strings.ToLower(stated)
	case strings.HasSuffix(declared.name, "DateColumn"):
		column.Family = contract.Time
	case isAbsent(option(options, "type")):
		column.Family = annotatedFamily(member)
	}
	column.Length, column.Scale = cmp.Or(integer(option(options, "length")), integer(option(options, "precision"))), integer(option(options, "scale"))
	if nullable, certain := truth(option(options, "nullable")); certain && !options.open {
		column.Nullable = new(nullable || at.optional || declared.name == "DeleteDateColumn" || defaultsToNull(member))
	}
	field := strings.Join(append(slices.Clone(at.prefixes), member.name), ".")
	if !e.add(field, column) {
		return
	}
	if strings.HasPrefix(declared.name, "Primary") || isTrue(option(options, "primary")) {
		e.PrimaryKey, e.keys = append(e.PrimaryKey, field), append(e.keys, field)
	}
	if isTrue(option(options, "unique")) {
		e.Unique = append(e.Unique, []string{field})
	}
}

// defaultsToNull looks at the source, because the machine does not tell null from undefined.
func defaultsToNull(member classMember) (found bool) {
	for _, applied := range member.decorators {
		applied.Walk(func(n *node) bool {
			found = found || strings.Contains(applied.Text, "Column(") && n.Field("key").String() == "default" && n.Field("value").Is("null")
			return !found
		})
	}
	return found
}

func annotatedFamily(member classMember) contract.Family {
	return map[string]contract.Family{
		"string": contract.Text, "number": contract.Integer, "boolean": contract.Boolean, "Date": contract.Time, "Buffer": contract.Bytes,
	}[member.node.Field("type").First().String()]
}

func (r *typeorm) embed(e *entity, member classMember, target, prefix value, at embedding) {
	const maxNesting, maxColumns = 4, 2000
	embedded, ok := target.(*class)
	if at.depth++; !ok || at.depth > maxNesting || !r.step(e.Place, len(embedded.members)) || len(e.Columns) > maxColumns {
		e.Partial = true
		return
	}
	if name, isText := prefix.(text); isText && name != "" || isAbsent(prefix) || prefix == boolean(true) {
		at.prefixes = append(slices.Clone(at.prefixes), cmp.Or(string(name), member.name))
	}
	r.members(e, embedded, at)
}

func (r *typeorm) columnName(property, stated string, at embedding) string {
	name, prefix := cmp.Or(stated, property), strings.Join(at.prefixes, "_")
	switch {
	case r.snake:
		return snakeCase(strings.Join(append(slices.Clone(at.prefixes), ""), "_")) + cmp.Or(stated, snakeCase(property))
	case prefix == "" || name == "":
		return name
	}
	return r.joined(prefix, "") + strings.ToUpper(name[:1]) + strings.ToLower(name[1:])
}

// joined is the name that the strategy makes of two.
func (r *typeorm) joined(first, second string) string {
	if r.snake {
		return snakeCase(first + "_" + second)
	}
	name := camelCase(first + "_" + second)
	return strings.ToLower(name[:min(1, len(name))]) + name[min(1, len(name)):]
}

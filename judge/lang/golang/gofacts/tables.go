package gofacts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"lattice/judge/contract"
	"lattice/judge/lang/names"
)

// candidate is a table as one model has it.
type candidate struct {
	contract.Table
	rank int
	// past marks a migration's copy of a model, which a later migration may have changed or dropped.
	past bool
	// idle marks a model that nothing is seen to use, in code that migrates others.
	idle bool
}

func readTables(code *project, out *report) *machine {
	o := &orm{out: out, seen: map[useKey]bool{}, tablesNamed: map[string]site{}, libraryModels: map[string]site{}, migrations: map[site]bool{}}
	o.machine = newMachine(code, o)
	code.reportImports(out, unreadORMs)
	storing, imported := map[*pack]bool{}, false
	for _, f := range code.files {
		if f.uses(gormPath, oldGormPath) {
			storing[f.pack], imported = true, true
		}
	}
	o.explore(func(f *file) bool {
		return storing[f.pack] || imported && f.mentions(".AutoMigrate(", ".Model(", ".Create(", ".Save(", ".First(", ".Find(", ".Take(")
	})
	o.addDeclared(imported)

	var candidates []candidate
	for i := 0; i < len(o.uses); i++ { // Relations add to the list.
		if one := o.uses[i]; one.evidence != scanned && !o.isView(one) {
			candidates = append(candidates, o.tablesOf(one)...)
		}
	}
	o.report(candidates)
	return o.machine
}

// addDeclared adds the models that their declarations give away.
func (o *orm) addDeclared(imported bool) {
	var structs []*typ
	embedded := map[*member]bool{}
	for _, f := range o.files {
		if !f.mentions(`gorm:`, "gorm.Model", ") TableName(") && (!imported || !holdsModels(f.pack)) {
			continue
		}
		for _, declared := range o.consult(f) {
			if declared.function != nil && declared.name.Name == "TableName" {
				declared = cmp.Or(append(o.membersOf(f.pack)[declared.receiver()], declared)...)
			}
			if declared.typeSpec == nil {
				continue
			}
			t := asType(o.global(declared).value)
			if t.member == nil || !o.isStruct(t) {
				continue
			}
			structs = append(structs, t)
			fields, home := o.fieldsOf(t)
			for _, one := range fields {
				if settings := settingsOf(one); one.embedded || settings.has("EMBEDDED") || settings.has("SERIALIZER") {
					embedded[o.typeOf(one.expr, home).member] = true
				}
			}
		}
	}
	for _, t := range structs {
		switch {
		case o.methodsNamed(t, "TableName") != nil && (imported || o.isTagged(t, 0)):
			o.add(use{t, "", named})
		case !embedded[t.member] && o.looksStored(t):
			o.add(use{t, "", tagged})
		}
	}
}

// isView holds for a struct that adds to a migrated model, and only carries its rows.
func (o *orm) isView(one use) bool {
	fields, home := o.fieldsOf(one.of)
	return one.evidence == queried && one.table == "" && slices.ContainsFunc(fields, func(f field) bool {
		return f.embedded && o.seen[useKey{o.typeOf(f.expr, home).member, "", migrated}]
	})
}

func holdsModels(p *pack) bool { return containsAny(p.folder, "model", "entit") }

// isTagged reports whether a struct, or one that it embeds, speaks of GORM.
func (o *orm) isTagged(t *typ, depth int) bool {
	fields, home := o.fieldsOf(t)
	o.steps++
	return depth < maxTypeDepth && o.steps < o.budget && slices.ContainsFunc(fields, func(one field) bool {
		if one.tag.Get("gorm") != "" || !one.embedded {
			return one.tag.Get("gorm") != ""
		}
		inner := o.typeOf(one.expr, home)
		return isGorm(inner.path) || o.isTagged(inner, depth+1)
	})
}

// looksStored tells a model that nothing is seen to use from a struct that
// carries a request or a query's rows.
func (o *orm) looksStored(t *typ) bool {
	if !o.isTagged(t, 0) || o.seen[useKey{t.member, "", scanned}] || o.methodsNamed(t, "Scan") != nil || t.member.typeSpec.TypeParams != nil {
		return false
	}
	carriers := []string{"req", "request", "resp", "response", "dto", "vo"}
	if words := append([]string{""}, names.Words(t.name)...); slices.Contains(carriers, words[len(words)-1]) && len(o.migrations) > 0 || names.HasWord(t.member.file.pack.name, strings.Join(carriers, " ")) {
		return false
	}
	fields, home := o.fieldsOf(t)
	for _, one := range fields {
		if inner := o.typeOf(one.expr, home); one.embedded && o.isUsed(inner) {
			return false
		}
	}
	// Where the code migrates its models, one that it leaves out must look the part.
	shape := o.layoutOf(t)
	if len(o.migrations) > 0 && (!holdsModels(t.member.file.pack) || shape.keys("") == nil) {
		return false
	}
	return slices.ContainsFunc(shape.columns, func(one column) bool {
		return one.settings.has("TYPE", "SIZE", "NOT NULL", "INDEX", "UNIQUEINDEX", "UNIQUE", "PRIMARYKEY", "PRIMARY_KEY") || one.primary && holdsModels(t.member.file.pack)
	})
}

func (o *orm) isUsed(t *typ) bool {
	return o.seen[useKey{t.member, "", queried}] || o.seen[useKey{t.member, "", migrated}] || o.methodsNamed(t, "TableName") != nil
}

// namesOf is what a model's table may be called.
func (o *orm) namesOf(one use) []text {
	if one.table != "" {
		return []text{exactly(one.table)}
	}
	if method, ok := o.member(o.zeroOf(one.of), "TableName").(*function); ok {
		return texts(o.walk(method, &call{site: site{method.scope.file, method.body}}))
	}
	return []text{o.prefixed(o.naming.TableName(one.of.name))}
}

// prefixed prefers a prefix that is known, since a project may have a strategy for each kind of database.
func (o *orm) prefixed(name string) text {
	if len(o.prefixes) == 0 {
		return exactly(name)
	}
	known := slices.IndexFunc(o.prefixes, func(prefix text) bool { return !prefix.open })
	return o.prefixes[max(known, 0)].plus(exactly(name))
}

// tablesOf gives a model's table and its join tables, and adds the models that it is related to.
func (o *orm) tablesOf(one use) []candidate {
	shape := o.layoutOf(one.of)
	rank := 2 * int(one.evidence)
	if one.of.scope.frame != nil { // A struct inside a function is a migration's snapshot, or a query's view.
		rank, shape.partial = 1, true
	} else if o.methodsNamed(one.of, "TableName") != nil {
		rank++
	}
	var found []candidate
	idle := one.evidence == tagged && len(o.migrations) > 0
	add := func(name text, table layout, place contract.Place, rank int) {
		if name.open {
			o.out.gap(contract.Gap{Reason: "the table's name is only known at run time", Prefix: name.head, Suffix: name.tail, Place: place})
		} else if name.head != "" && len(table.columns) > 0 {
			found = append(found, candidate{table.table(name.head, place), rank, names.HasWord(one.of.member.file.pack.folder, "migration migrations migrate"), idle})
		}
	}
	for _, name := range o.namesOf(one) {
		add(name, shape, one.of.member.place(), rank)
	}
	for _, related := range shape.relations {
		if one.evidence != tagged && o.isRelated(one.of, shape, related) {
			o.add(use{related.to, "", queried})
		}
		if name := related.settings["MANY2MANY"]; name != "" {
			add(o.prefixed(o.naming.JoinTableName(name)), o.joinLayout(one.of, shape, related), related.place, 0)
		}
	}
	return found
}

// isRelated reports whether GORM finds the foreign key that makes a field a relation.
func (o *orm) isRelated(owner *typ, shape layout, related relation) bool {
	if related.settings.has("MANY2MANY", "POLYMORPHIC", "FOREIGNKEY", "REFERENCES") {
		return true
	}
	starts := func(prefix string) func(column) bool {
		return func(one column) bool { return strings.HasPrefix(one.field, prefix) }
	}
	return slices.ContainsFunc(shape.columns, starts(related.field)) || slices.ContainsFunc(o.layoutOf(related.to).columns, starts(owner.name))
}

// joinLayout is the table that GORM makes for a many-to-many relation.
func (o *orm) joinLayout(owner *typ, shape layout, related relation) layout {
	var joined layout
	add := func(key column, field string) {
		name := o.naming.ColumnName("", capitalizedFirst(strings.TrimSpace(field)))
		if !slices.ContainsFunc(joined.columns, func(other column) bool { return other.Name == name }) {
			key.Name, key.Place, key.primary, key.tag, key.field = name, related.place, true, "", field
			joined.columns = append(joined.columns, key)
		}
	}
	given := func(i int, names ...string) string {
		parts := strings.Split(related.settings.value(names...), ",")
		return parts[min(i, len(parts)-1)]
	}
	for i, key := range shape.keys(related.settings["FOREIGNKEY"]) {
		add(key, cmp.Or(given(i, "JOINFOREIGNKEY", "JOINTABLE_FOREIGNKEY"), owner.name+key.field))
	}
	own := len(joined.columns)
	for i, key := range o.layoutOf(related.to).keys(related.settings.value("REFERENCES", "ASSOCIATION_FOREIGNKEY")) {
		field := related.to.name + key.field
		if slices.ContainsFunc(joined.columns[:own], func(other column) bool { return other.field == field }) {
			if field += "Reference"; related.field != related.to.name {
				field = inflection.Singular(related.field) + key.field
			}
		}
		add(key, cmp.Or(given(i, "JOINREFERENCES", "ASSOCIATION_JOINTABLE_FOREIGNKEY"), field))
	}
	joined.partial = own == 0 || own == len(joined.columns)
	return joined
}

func capitalizedFirst(name string) string {
	return strings.ToUpper(name[:min(1, len(name))]) + name[min(1, len(name)):]
}

// report keeps, for each table, the model with the best evidence, and of those the fullest.
func (o *orm) report(candidates []candidate) {
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(b.rank-a.rank, len(b.Columns)-len(a.Columns), byPlace(a.Place, b.Place))
	})
	hasCurrent := slices.ContainsFunc(candidates, func(one candidate) bool { return !one.past })
	reported := map[string]bool{}
	for _, past := range []bool{false, true} {
		for _, one := range candidates {
			if one.past != past || reported[one.Name] {
				continue
			}
			if reported[one.Name] = true; past && hasCurrent {
				o.out.gap(contract.Gap{Reason: "only a migration has a model of " + one.Name, Suffix: one.Name, Place: one.Place})
			} else if one.idle {
				o.out.gap(contract.Gap{Reason: "nothing is seen to migrate or query the model of " + one.Name, Suffix: one.Name, Place: one.Place})
			} else {
				o.out.facts.Tables = append(o.out.facts.Tables, one.Table)
			}
		}
	}
	for name, where := range o.tablesNamed {
		if !reported[name] {
			o.out.gap(contract.Gap{Reason: "a query names the table " + name + ", which has no model", Suffix: name, Place: where.place()})
		}
	}
	for _, model := range slices.Sorted(maps.Keys(o.libraryModels)) {
		// Its TableName is out of sight, and is most often the singular.
		for _, name := range []string{o.naming.TableName(model), o.naming.ColumnName("", model)} {
			if !reported[name] {
				o.out.gap(contract.Gap{Reason: "the model " + model + " is declared in another module", Suffix: name, Place: o.libraryModels[model].place()})
			}
		}
	}
	for _, where := range o.unknownModels {
		if !o.migrations[where] {
			o.out.gap(contract.Gap{Reason: "the models that are migrated here are only known at run time", Place: where.place()})
		}
	}
}

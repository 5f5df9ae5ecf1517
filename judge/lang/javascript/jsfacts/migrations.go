package jsfacts

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// migrator runs the up part of migrations.
type migrator struct {
	*machine
	ddl      *ddl
	followed map[*node]bool
	// usesSequelize tells its plain objects from those of other tools, which mean other things by them.
	usesSequelize, snakeCases bool
}

var (
	mayMigrate = lazy.Regexp(`\bup\b`)
	// changesTable knows a method by its name, and changesSQL a statement by its words.
	changesTable = lazy.Regexp(`^(create|alter|drop|rename|add|remove|change)(Table|Column|Constraint|Unique|PrimaryKey)`)
	changesSQL   = lazy.Regexp(`(?i)\b(create|alter|drop)\s+table\b`)
)

// withMigrations applies the migrations of each folder in order, and gives their tables after those of the models.
func withMigrations(p *project, models []contract.Table) contract.Facts {
	r := &migrator{machine: newMachine(p, contract.Tables, inert{}), followed: map[*node]bool{}}
	series, isMigration := map[string][]string{}, map[string]bool{}
	for _, file := range p.Paths {
		if strings.Contains(strings.ToLower(file), "migrat") && mayMigrate().Match(p.content(file)) {
			series[path.Dir(file)] = append(series[path.Dir(file)], file)
		}
	}
	if len(series) > 0 {
		r.usesSequelize = len(p.mentioning(sequelizeModule, "Sequelize", "queryInterface")) > 0
		r.snakeCases = len(p.mentioning("knexSnakeCaseMappers", "knex-stringcase")) > 0
	}
	var tables []contract.Table
	modelOf := map[string]int{}
	for i, model := range models {
		modelOf[model.Name] = i
	}
	hasScripts := slices.ContainsFunc(p.Files.Paths(), func(file string) bool { return path.Ext(file) == ".sql" && !lang.Incidental(file) })
	for _, folder := range slices.Sorted(maps.Keys(series)) {
		r.ddl = newDDL(r.machine)
		slices.SortStableFunc(series[folder], byVersion)
		for _, file := range series[folder] {
			isMigration[file] = r.migrate(file)
		}
		found := r.ddl.facts()
		r.gaps = append(r.gaps, found.Gaps...)
		for _, table := range found.Tables {
			// SQL scripts may be what creates a table that the migrations only alter. Without any, its model does.
			if i, ok := modelOf[table.Name]; ok && r.ddl.onlyAltered[table.Name] && !hasScripts {
				amend(&models[i], table)
			} else {
				tables = append(tables, table)
			}
		}
	}
	tables = slices.Concat(models, tables)
	r.elsewhere(slices.DeleteFunc(p.mentioning(".createTable"), func(file string) bool { return isMigration[file] }), tables)
	return r.tableFacts(tables)
}

// amend gives a model the columns and keys that migrations add to its table.
func amend(model *contract.Table, changes contract.Table) {
	for _, column := range changes.Columns {
		if i := slices.IndexFunc(model.Columns, func(c contract.Column) bool { return c.Name == column.Name }); i < 0 {
			model.Columns = append(model.Columns, column)
		} else if column.Type != "" {
			model.Columns[i] = column
		}
	}
	model.Unique = append(model.Unique, changes.Unique...)
}

// byVersion puts 9-x before 10-x.
func byVersion(a, b string) int {
	digits := func(file string) int {
		return len(path.Base(file)) - len(strings.TrimLeft(path.Base(file), "0123456789"))
	}
	if max(digits(a), digits(b)) < len("20060102") {
		return cmp.Or(cmp.Compare(digits(a), digits(b)), cmp.Compare(a, b))
	}
	return cmp.Compare(a, b)
}

// migrate reports whether the file is a migration.
func (r *migrator) migrate(file string) bool {
	r.run([]string{file})
	in, seen := r.load(file), map[*function]bool{}
	exported := append([]value{in.exports()}, itemsOf(listed(in.exports(), "values"))...)
	for _, owner := range exported {
		if c, ok := owner.(*class); ok {
			owner = r.construct(c, &call{place: c.place()})
		}
		up, ok := r.member(owner, "up").(*function)
		// A module may export one migration under several names.
		if ok && !seen[up] {
			seen[up] = true
			r.direction(owner, "up")
			// Undoing it on the side tells the helpers of down from those that were not followed.
			applied := r.ddl
			r.ddl = newDDL(r.machine)
			r.direction(owner, "down")
			r.ddl = applied
		}
	}
	if len(seen) > 0 {
		r.unfollowed(in)
	}
	return len(seen) > 0
}

// direction runs a migration's up or down, with its callbacks.
func (r *migrator) direction(owner value, name string) {
	run, ok := r.member(owner, name).(*function)
	if !ok {
		return
	}
	r.enter(run, &call{this: owner, args: []value{&handle{migrator: r}, &foreign{module: sequelizeModule}}, place: run.place()})
	r.unrun(&r.handedOut, func(f *function) {
		r.perhaps(func() { r.enter(f, &call{args: make([]value, len(f.parameters())), place: f.place()}) })
	})
	r.handedOut = nil
}

// upwards shows the nodes of a file, but for those that undo a migration or recover from its failure.
func upwards(in *module, see func(*node)) {
	in.tree.Root.Walk(func(n *node) bool {
		see(n)
		return !n.Is("catch_clause") && lastName(cmp.Or(n.Field("key"), n.Field("name"), n.Field("left")).String()) != "down"
	})
}

// unfollowed reports what reads as a change to a table, and was not applied.
func (r *migrator) unfollowed(in *module) {
	own := map[string]bool{}
	upwards(in, func(n *node) {
		if n.Is("method_definition") {
			own[n.Field("name").String()] = true
		}
	})
	upwards(in, func(n *node) {
		first := n.Field("arguments")
		if first.Is("arguments") {
			first = first.First()
		}
		switch method := methodCalled(n); {
		case r.followed[n], !n.Is("call_expression"), own[method]:
		case first.Is("string", "template_string") && changesSQL().MatchString(first.Text) && !isLogging(method):
			r.ddl.unreadSQL(spell(r.eval(first, in.scope)), in.place(n))
		case (changesTable().MatchString(method) || method == "table" && len(n.Field("arguments").Named()) == 2) && unwrap(n.Field("function")).Field("object").Field("function") == nil:
			r.ddl.unread(tableNamed(r.eval(first, in.scope)), in.place(n))
		}
	})
}

func isLogging(method string) bool {
	return slices.Contains([]string{"log", "info", "debug", "warn", "error"}, method)
}

// elsewhere reports the tables that other code creates, and that nothing else describes.
func (r *migrator) elsewhere(files []string, tables []contract.Table) {
	described := map[string]bool{}
	for _, table := range tables {
		described[table.Name] = true
	}
	for _, file := range files {
		in := r.load(file)
		upwards(in, func(n *node) {
			if !strings.HasPrefix(methodCalled(n), "createTable") || r.followed[n] {
				return
			}
			if name := tableNamed(r.eval(n.Field("arguments").First(), in.scope)); !described[name] {
				r.gaps = append(r.gaps, tableGap(name, "a table is created outside the migrations", in.place(n)))
			}
		})
	}
}

// handle is what a migration is given: Knex, Sequelize's queryInterface and TypeORM's queryRunner in one.
type handle struct {
	composite
	migrator *migrator
}

func (h *handle) member(name string) value {
	r := h.migrator
	switch name {
	case "schema", "sequelize", "context", "queryInterface", "queryRunner", "connection", "manager", "knex", "db":
		return h
	case "Sequelize", "DataTypes":
		return &foreign{module: sequelizeModule}
	case "getQueryInterface", "createQueryRunner", "withSchema":
		return builtin(func(*call) value { return h })
	case "transaction":
		return builtin(func(c *call) value {
			r.invoke(c.arg(len(c.args)-1), c.with(h))
			return h
		})
	case "getTable":
		return builtin(func(c *call) value { return &foreign{name: "getTable()", call: c} })
	case "then", "catch", "finally":
		return nil
	}
	return builtin(func(c *call) value {
		r.ddl.at, r.ddl.doubtful = c.place, r.doubt > 0
		if !r.change(name, c) {
			return nil
		}
		r.effects++
		r.followed[c.node] = true
		// Knex chains its changes, and the other tools give what the database answers.
		if strings.Contains(c.node.Field("function").String(), "schema") {
			return h
		}
		return nil
	})
}

// change reports whether it knows the method.
func (r *migrator) change(method string, c *call) bool {
	table := r.identifier(tableNamed(c.arg(0)))
	build, hasBuilder := c.arg(1).(*function)
	switch {
	case method == "query", method == "raw":
		r.query(c)
	case method == "dropTable", method == "dropTableIfExists":
		r.ddl.drop(table)
	case method == "renameTable":
		r.ddl.alter(table, "RENAME TO "+quote(r.identifier(tableNamed(c.arg(1)))))
	case hasBuilder && slices.Contains([]string{"createTable", "createTableIfNotExists", "table", "alterTable"}, method):
		r.knexTable(table, method, build, c)
	// Other tools have methods of these names that take no table.
	case len(c.args) < 2 && method != "createTable" && method != "dropPrimaryKey":
		return false
	case method == "renameColumn":
		r.ddl.renameColumn(table, nameOf(c.arg(1)), nameOf(c.arg(2)))
	case method == "removeColumn", method == "dropColumn", method == "dropColumns":
		for _, column := range flatten(c.arg(1)) {
			r.ddl.dropColumn(table, nameOf(column))
		}
	default:
		return r.typeormChange(method, table, c) || r.usesSequelize && r.sequelizeChange(method, table, c)
	}
	return true
}

func (r *migrator) query(c *call) {
	sql := spellOr(option(c.arg(0), "query"), spell(c.arg(0)))
	if script, ok := c.arg(0).(*contents); ok && len(script.files) == 1 {
		sql, r.ddl.at = string(r.content(script.files[0])), contract.Place{File: script.files[0], Line: 1}
	} else if source := c.node.Field("arguments").First(); source.Is("template_string") {
		r.ddl.at.Line = source.Line
	}
	if !strings.HasPrefix(strings.TrimSpace(sql), hole) {
		r.ddl.apply(sql)
		return
	}
	// The statement is most likely one of those that the file spells out, such as one for each database.
	in, spelled := r.load(c.place.File), false
	upwards(in, func(n *node) {
		if n.Is("string", "template_string") && changesSQL().MatchString(n.Text) && r.step(c.place, len(n.Text)/stepsPerByte) {
			spelled = true
			r.ddl.unreadSQL(spell(r.eval(n, in.scope)), c.place)
		}
	})
	if !spelled {
		r.ddl.unread(hole, c.place)
	}
}

// identifier is a name as Knex's mappers spell it in the database.
func (r *migrator) identifier(name string) string {
	if r.snakeCases {
		return snakeCase(name)
	}
	return name
}

// optionsIn unwraps the likes of TypeORM's `new Table({...})`.
func optionsIn(v value) value {
	if f, ok := v.(*foreign); ok && f.call != nil && (packageOf(f.module) == typeormModule || f.name == "getTable()") && !strings.Contains(f.name, "().") {
		return f.call.arg(0)
	}
	return v
}

func nameOf(v value) string {
	v = optionsIn(v)
	return spellOr(option(v, "name"), spell(v))
}

func tableNamed(v value) string { return lastName(spellOr(option(v, "tableName"), nameOf(v))) }

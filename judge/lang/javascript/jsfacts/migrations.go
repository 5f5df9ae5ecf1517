package jsfacts

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/contract"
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
	mayMigrate = regexp.MustCompile(`\bup\b`)
	// changesTable knows a method by its name, and changesSQL a statement by its words.
	changesTable = regexp.MustCompile(`^(create|alter|drop|rename|add|remove|change)(Table|Column|Constraint|Unique|PrimaryKey)`)
	changesSQL   = regexp.MustCompile(`(?i)\b(create|alter|drop)\s+table\b`)
)

// readMigrations applies the migrations of each folder in order. The models say which other calls that make tables are news.
func readMigrations(p *project, models []contract.Table) contract.Facts {
	r := &migrator{machine: newMachine(p, contract.Tables, inert{}), followed: map[*node]bool{}}
	series, isMigration := map[string][]string{}, map[string]bool{}
	for _, file := range p.Paths {
		if strings.Contains(strings.ToLower(file), "migrat") && mayMigrate.Match(p.content(file)) {
			series[path.Dir(file)] = append(series[path.Dir(file)], file)
		}
	}
	if len(series) > 0 {
		r.usesSequelize = len(p.mentioning(sequelizeModule, "Sequelize", "queryInterface")) > 0
		r.snakeCases = len(p.mentioning("knexSnakeCaseMappers", "knex-stringcase")) > 0
	}
	var tables []contract.Table
	for _, folder := range slices.Sorted(maps.Keys(series)) {
		r.ddl = newDDL()
		slices.SortStableFunc(series[folder], byVersion)
		for _, file := range series[folder] {
			isMigration[file] = r.migrate(file)
		}
		found := r.ddl.facts()
		tables, r.gaps = append(tables, found.Tables...), append(r.gaps, found.Gaps...)
	}
	r.elsewhere(slices.DeleteFunc(p.mentioning(".createTable"), func(file string) bool { return isMigration[file] }), slices.Concat(tables, models))
	return r.tableFacts(tables)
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
	in, ran := r.load(file), false
	exported := append([]value{in.exports()}, itemsOf(listed(in.exports(), "values"))...)
	for _, owner := range exported {
		if c, ok := owner.(*class); ok && !isAbsent(option(&c.methods, "up")) {
			owner = r.construct(c, &call{place: c.place()})
		}
		if propertiesOf(owner) == nil {
			continue
		}
		if up, ok := r.member(owner, "up").(*function); ok && r.usage[up.node].calls == 0 {
			ran = true
			r.enter(up, &call{this: owner, args: []value{&handle{migrator: r}, &foreign{module: sequelizeModule}}, place: up.place()})
			r.unrun(&r.handedOut, func(f *function) {
				r.perhaps(func() { r.enter(f, &call{args: make([]value, len(f.parameters())), place: f.place()}) })
			})
			r.handedOut = nil
		}
	}
	if ran {
		r.unfollowed(in)
	}
	return ran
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
	upwards(in, func(n *node) {
		first := n.Field("arguments")
		if first.Is("arguments") {
			first = first.First()
		}
		switch method := methodCalled(n); {
		case r.followed[n], !n.Is("call_expression"):
		case first.Is("string", "template_string") && changesSQL.MatchString(first.Text) && !isLogging(method):
			r.ddl.unreadSQL(spell(r.eval(first, in.scope)), in.place(n))
		case changesTable.MatchString(method) && unwrap(n.Field("function")).Field("object").Field("function") == nil:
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
	if script, ok := c.arg(0).(*contents); ok && len(script.files) == 1 && r.step(c.place, len(r.content(script.files[0]))/stepsPerByte/stepsPerByte) {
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
		if n.Is("string", "template_string") && changesSQL.MatchString(n.Text) && r.step(c.place, len(n.Text)/stepsPerByte) {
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

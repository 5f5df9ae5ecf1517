package pyfacts

import (
	"slices"
	"strings"
)

// revisions lists Alembic's migrations.
func (h *history) revisions(modules []*module) []*migration {
	var found []*migration
	for _, one := range modules {
		vars := one.scope.vars
		if _, ok := vars["down_revision"]; !ok {
			continue
		}
		h.replayed[one.scope.file] = true
		found = append(found, &migration{
			names: h.texts(vars["revision"]),
			needs: slices.Concat(h.texts(vars["down_revision"]), h.texts(vars["depends_on"])),
			apply: func() { h.upgrade(one) },
		})
	}
	return found
}

// upgrade applies a revision. With several databases, it has one upgrade_name for each.
func (h *history) upgrade(revision *module) {
	for _, f := range h.defined(revision) {
		if _, called := h.entered[f.node]; !called && (f.name() == "upgrade" || strings.HasPrefix(f.name(), "upgrade_")) {
			// Some projects pass op in.
			var args []value
			if first := f.node.Field("parameters").First(); first.String() == "op" || first.First().String() == "op" {
				args = []value{library("alembic.op")}
			}
			for _, made := range h.asked(f, args...) {
				h.alembicCall(made)
			}
		}
	}
}

// defined lists a module's own functions in their order.
func (h *history) defined(one *module) []*function {
	var functions []*function
	for _, n := range one.root.Named() {
		if n.Is("decorated_definition") {
			n = n.Field("definition")
		}
		if f, ok := one.scope.vars[n.Field("name").String()].(*function); ok {
			functions = append(functions, f)
		}
	}
	return functions
}

func (h *history) alembicCall(made *foreign) {
	owner, _ := made.owner.(*foreign)
	// GeoAlchemy has operations of its own, such as add_geospatial_column.
	switch name := strings.Replace(made.name, "_geospatial", "", 1); {
	case made.call == nil || owner == nil:
	case among(made.name, "execute exec_driver_sql"):
		h.execute(h.arg(made.call, 0, "sqltext"), made.path == "alembic.op.execute", made.call.Place)
	case made.name == "create" && owner.from(alchemies, "Table") && owner.call != nil:
		h.create(alchemy{machine: h.machine}.core(owner))
	case name == "create_table":
		h.create(alchemy{machine: h.machine}.core(made))
	case made.library() == "alembic":
		// A batch's methods are those of op without the table, which comes after a key's name.
		c := *made.call
		if owner.name == "batch_alter_table" {
			position := 0
			if name == "create_primary_key" {
				position = 1
			}
			if c.named = new(dict); position <= len(c.args) {
				c.args = slices.Insert(slices.Clone(c.args), position, nil)
			}
			c.named.update(made.call.named)
			c.named.set(text("table_name"), h.arg(owner.call, 0, "table_name"))
		}
		h.alembicOperation(name, &c)
	}
}

func (h *history) alembicOperation(name string, c *call) {
	word := func(position int, name string) string { return spell(h.arg(c, position, name)) }
	switch subject := word(0, "table_name"); name {
	case "drop_table":
		h.drop(subject, c.Place)
	case "rename_table":
		h.alter(word(0, "old_table_name"), "RENAME TO "+quoted(word(1, "new_table_name")), c.Place)
	case "add_column":
		t := &table{}
		t.Name, t.Place = subject, c.Place
		alchemy{machine: h.machine}.addPart(t, h.arg(c, 1, "column"))
		h.extend(t)
	case "drop_column":
		h.alter(subject, "DROP COLUMN "+quoted(word(1, "column_name")), c.Place)
	case "alter_column":
		// A change to some column or other adds none, and should not put the table in doubt.
		if column := word(1, "column_name"); !hasHole(subject+column) || c.named.has(text("new_column_name")) {
			h.alterColumn(subject, quoted(column), c)
		}
	case "create_primary_key":
		h.alter(word(1, "table_name"), "ADD PRIMARY KEY ("+quoted(h.texts(h.arg(c, 2, "columns"))...)+")", c.Place)
	}
}

func (h *history) alterColumn(subject, name string, c *call) {
	if given := h.arg(c, byName, "type_"); !is[none](given) {
		var typed column
		alchemy{machine: h.machine}.setType(&typed, given)
		h.alter(subject, "ALTER COLUMN "+name+" TYPE "+typeSQL(typed.Column), c.Place)
	}
	if nullable := flag(h.arg(c, byName, "nullable"), nil); nullable != nil {
		h.alter(subject, "ALTER COLUMN "+name+map[bool]string{true: " DROP", false: " SET"}[*nullable]+" NOT NULL", c.Place)
	}
	if renamed := h.arg(c, byName, "new_column_name"); !is[none](renamed) {
		h.alter(subject, "RENAME COLUMN "+name+" TO "+quoted(spell(renamed)), c.Place)
	}
}

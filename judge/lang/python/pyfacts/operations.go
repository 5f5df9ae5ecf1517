package pyfacts

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// modelState is a model as Django's migrations know it at some point.
type modelState struct {
	label, name string
	// dbTable is empty while the table has its default name.
	dbTable string
	fields  map[string]value
	contract.Place
}

func (s *modelState) table() string {
	return cmp.Or(strings.Trim(s.dbTable, `"`), s.label+"_"+s.name)
}

// operations applies a list of Django's operations for one application.
type operations struct {
	*history
	label string
	// stateOnly means that they leave the database alone.
	stateOnly bool
}

// djangoMigrations lists Django's migrations, without those that a squashed one replaces.
func (h *history) djangoMigrations(modules []*module) []*migration {
	var found []*migration
	replaced := map[string]bool{}
	for _, one := range modules {
		c, ok := one.scope.vars["Migration"].(*class)
		if !ok || !c.extends("django", "Migration") {
			continue
		}
		names := func(list string) []string {
			var joined []string
			for _, pair := range h.items(h.declared(list, c)) {
				if is[*foreign](pair) || is[none](pair) {
					continue
				}
				joined = append(joined, strings.Join(h.texts(pair), "."))
			}
			return joined
		}
		o := operations{history: h, label: models{machine: h.machine}.label(c)}
		squashed := names("replaces")
		for _, name := range squashed {
			replaced[name] = true
		}
		h.replayed[c.File] = true
		found = append(found, &migration{
			names: append([]string{o.label + "." + path.Base(one.name)}, squashed...),
			needs: names("dependencies"),
			apply: func() { o.applyAll(h.declared("operations", c), c.Place) },
		})
	}
	return slices.DeleteFunc(found, func(one *migration) bool { return replaced[one.names[0]] })
}

func (o operations) applyAll(all value, place contract.Place) {
	if !o.spend(place) {
		return
	}
	defer o.descend()()
	for _, item := range o.items(all) {
		if f := o.object(item); f != nil && f.call != nil && f.path != "" {
			o.apply(f.name, f.call)
		} else if !is[none](item) && !is[*instance](item) && !o.stateOnly {
			o.execute(nil, true, place)
		}
	}
}

func (o operations) apply(name string, c *call) {
	inState := operations{o.history, o.label, true}
	switch name {
	case "SeparateDatabaseAndState":
		// The database's operations start from the state as it is, and leave no mark on it.
		before := o.states
		o.states = map[string]*modelState{}
		for key, state := range before {
			copied := *state
			copied.fields, o.states[key] = maps.Clone(state.fields), &copied
		}
		o.fuel -= len(before)
		o.applyAll(o.arg(c, 0, "database_operations"), c.Place)
		o.states = before
		inState.applyAll(o.arg(c, 1, "state_operations"), c.Place)
	case "RunSQL":
		for _, script := range o.items(o.arg(c, 0, "sql")) {
			if !o.stateOnly { // An item may be a statement with its parameters.
				o.execute(append(o.items(script), none{})[0], true, c.Place)
			}
		}
		inState.applyAll(o.arg(c, 2, "state_operations"), c.Place)
	case "RunPython":
		if f, ok := o.arg(c, 0, "code").(*function); ok && !o.stateOnly && strings.Contains(o.sources[f.scope.file], "execute") {
			for _, made := range o.asked(f, &foreign{}, &foreign{}) {
				if made.name == "execute" {
					o.execute(o.arg(made.call, 0, "sql"), false, made.call.Place)
				}
			}
		}
	case "CreateModel":
		o.createModel(c)
	case "DeleteModel", "AlterModelTable":
		o.changeModel(name, o.state(o.arg(c, 0, "name"), c.Place), c)
	case "RenameModel":
		o.changeModel(name, o.state(o.arg(c, 0, "old_name"), c.Place), c)
	case "AddField", "AlterField", "RemoveField", "RenameField":
		o.changeField(name, o.state(o.arg(c, 0, "model_name"), c.Place), c)
	}
}

// state finds a model. One that no migration in sight creates has the table of the model in the code.
func (o operations) state(name value, place contract.Place) *modelState {
	key := o.label + "." + strings.ToLower(spell(name))
	if o.states[key] == nil {
		o.states[key] = &modelState{label: o.label, name: strings.ToLower(spell(name)), dbTable: o.modelTables[key], fields: map[string]value{}, Place: place}
	}
	return o.states[key]
}

func (o operations) createModel(c *call) {
	state, options := o.state(o.arg(c, 0, "name"), c.Place), &call{named: &dict{}}
	if given, ok := o.arg(c, 2, "options").(*dict); ok {
		options.named = given
	}
	state.dbTable = spellOr(o.arg(options, byName, "db_table"), "")
	if isTrue(o.arg(options, byName, "proxy")) {
		return
	}
	t := &table{contract.Table{Name: state.table(), Place: c.Place}}
	for _, field := range o.items(o.arg(c, 1, "fields")) {
		if pair := o.items(field); len(pair) == 2 {
			state.fields[spell(pair[0])] = pair[1]
			o.addField(t, state, spell(pair[0]))
		} else {
			t.Partial = true
		}
	}
	if !o.stateOnly && o.arg(options, byName, "managed") != boolean(false) {
		o.create(t)
	}
}

func (o operations) changeModel(operation string, state *modelState, c *call) {
	before := state.table()
	delete(o.states, state.label+"."+state.name)
	switch operation {
	case "DeleteModel":
		if !o.stateOnly {
			o.drop(before, c.Place)
		}
		return
	case "RenameModel":
		state.name = strings.ToLower(spell(o.arg(c, 1, "new_name")))
	default:
		state.dbTable = spellOr(o.arg(c, 1, "table"), "")
	}
	o.states[state.label+"."+state.name] = state
	if !o.stateOnly && before != state.table() {
		o.alter(before, "RENAME TO "+quoted(state.table()), c.Place)
	}
}

// changeField drops the column that a field had, and adds the one that it has now.
func (o operations) changeField(operation string, state *modelState, c *call) {
	name, field := spell(o.arg(c, 1, "name")), o.arg(c, 2, "field")
	renamed := name
	if operation == "RenameField" {
		name, renamed = spell(o.arg(c, 1, "old_name")), spell(o.arg(c, 2, "new_name"))
		field = state.fields[name]
	}
	old, t := &table{}, &table{contract.Table{Name: state.table(), Place: c.Place}}
	o.addField(old, state, name)
	delete(state.fields, name)
	if operation != "RemoveField" {
		state.fields[renamed] = field
		o.addField(t, state, renamed)
	}
	if o.stateOnly {
		return
	}
	for _, gone := range old.Columns {
		o.alter(t.Name, "DROP COLUMN "+quoted(gone.Name), c.Place)
	}
	o.extend(t)
}

func (o operations) addField(t *table, state *modelState, name string) {
	field := o.force(state.fields[name])
	switch f := o.object(field); {
	case f == nil || f.call == nil:
		t.Partial = true
	case !isManyToMany(f) && !strings.HasSuffix(f.name, "Manager"):
		t.add(models{machine: o.machine}.column(member{name: name, value: field, Place: f.call.Place}))
	}
}

// joinTables lists, by name, the tables of the many-to-many fields that the migrations leave.
func (h *history) joinTables() map[string]contract.Place {
	tables := map[string]contract.Place{}
	for _, state := range h.states {
		for name, field := range state.fields {
			if f := h.object(field); isField(f) && isManyToMany(f) && is[none](h.arg(f.call, byName, "through")) {
				tables[spellOr(h.arg(f.call, byName, "db_table"), state.table()+"_"+name)] = f.call.Place
			}
		}
	}
	return tables
}

package gofacts

import (
	"slices"
	"strings"

	"gorm.io/gorm/schema"

	"lattice/judge/contract"
)

// The import paths of GORM, and of its first version.
const (
	gormPath    = "gorm.io/gorm"
	oldGormPath = "github.com/jinzhu/gorm"
)

// unreadORMs define tables in ways that are not followed.
var unreadORMs = []string{
	"entgo.io/ent", "xorm.io/xorm", "github.com/go-xorm/xorm", "github.com/uptrace/bun", "github.com/go-pg/pg",
	"github.com/astaxie/beego/orm", "github.com/beego/beego/v2/client/orm", "github.com/go-gorp/gorp", "gopkg.in/gorp",
	"github.com/gobuffalo/pop", "gopkg.in/reform", "github.com/go-rel/rel",
}

// evidence ranks the signs that a struct is a table's model.
type evidence int

const (
	// scanned is a struct that only receives a query's rows.
	scanned evidence = iota + 1
	tagged
	queried
	named
	migrated
)

// orm is the library of GORM.
type orm struct {
	*machine
	out    *report
	naming schema.NamingStrategy
	// prefixes are what the naming strategies put before a default name.
	prefixes []text
	uses     []use
	seen     map[useKey]bool
	// tablesNamed are the tables that queries name, and libraryModels the models from other modules.
	tablesNamed, libraryModels map[string]site
	// unknownModels are the migrations whose argument was unknown, and migrations those where one was known.
	unknownModels []site
	migrations    map[site]bool
}

// use is a sign that a struct is a model. The table is set when the code names it.
type use struct {
	of       *typ
	table    string
	evidence evidence
}

type useKey struct {
	member   *member
	table    string
	evidence evidence
}

// session is a *gorm.DB, with what its chain of calls has said so far.
type session struct {
	known
	orm *orm
	// aimed means that the chain has its table, so a struct only carries rows.
	aimed bool
	table text
}

func isGorm(path string) bool { return path == gormPath || path == oldGormPath }

func (o *orm) assume(t *typ) value {
	if isGorm(t.path) && (t.name == "DB" || t.name == "Migrator") {
		return session{orm: o}
	}
	return nil
}

func (o *orm) build(t *typ, fields map[string]value, _ site) value {
	if t.path == gormPath+"/schema" && t.name == "NamingStrategy" {
		o.naming.SingularTable = isOn(fields["SingularTable"])
		o.naming.NoLowerCase = isOn(fields["NoLowerCase"])
		if prefix, given := fields["TablePrefix"]; given {
			o.prefixes = append(o.prefixes, texts(prefix)...)
		}
	}
	return nil
}

func isOn(v value) bool { return v == boolean(true) || v == setting{on: true} }

func (o *orm) wants(v value) bool {
	model := o.modelOf(v)
	return model != nil && !o.seen[useKey{model.member, "", queried}] && o.isTagged(model, 0)
}

func (o *orm) call(callee value, c *call) value {
	switch callee := callee.(type) {
	case foreign:
		if isGorm(callee.path) && callee.name == "Open" {
			return session{orm: o}
		}
		if callee.path == gormPath && callee.name == "G" && callee.holds != nil {
			o.note(o.machine.assume(asType(callee.holds.items[0])), "", queried)
			return session{orm: o, aimed: true}
		}
		if callee.name == "AutoMigrate" {
			return session{orm: o}.invoke(callee.name, c)
		}
		// GORM's generator is given every model.
		if callee.path == "gorm.io/gen" && callee.name == "ApplyBasic" {
			for _, model := range c.from(0) {
				if o.note(model, "", migrated) {
					o.migrations[c.site] = true
				}
			}
		}
	case bound:
		if callee.name == "AutoMigrate" {
			return session{orm: o}.invoke(callee.name, c)
		}
	}
	return nil
}

// modelOf finds the named struct that a value is, or is a list of.
func (o *orm) modelOf(v value) *typ {
	t := typeOfValue(v)
	if t != nil && !o.isStruct(t) {
		t = o.element(t)
	}
	if t == nil || t.member == nil || !o.isStruct(t) {
		return nil
	}
	return t
}

func (o *orm) note(v value, table string, sign evidence) bool {
	found := false
	for _, one := range alternatives(v) {
		if model := o.modelOf(one); model != nil {
			found = true
			o.add(use{model, table, sign})
		}
	}
	return found
}

func (o *orm) noteLibraryModel(v value, at site) bool {
	model, ok := v.(foreign)
	if ok = ok && model.isType && !isStandard(model.path); ok && o.libraryModels[model.name].file == nil {
		o.libraryModels[model.name] = at
	}
	return ok
}

func (o *orm) add(one use) {
	if key := (useKey{one.of.member, one.table, one.evidence}); !o.seen[key] {
		o.seen[key], o.uses = true, append(o.uses, one)
		o.findings++
	}
}

func (session) isAssumed() bool { return true }

func (session) has(name string) bool { return name != "DB" }

func (s session) invoke(name string, c *call) value {
	o := s.orm
	switch name {
	case "Table":
		s.aimed, s.table = true, asText(c.arg(0))
		if words := strings.Fields(strings.Trim(s.table.head, "`\"")); !s.table.open && len(words) == 1 && !containsAny(strings.ToLower(words[0]), "information_schema", "sqlite_", "pg_") && o.tablesNamed[words[0]].file == nil {
			o.tablesNamed[words[0]] = c.site
		}
	case "Raw", "Association":
		s.aimed = true
	case "Model":
		if !s.aimed && !o.note(c.arg(0), "", queried) {
			o.noteLibraryModel(c.arg(0), c.site)
		}
		s.aimed = true
	case "AutoMigrate", "CreateTable":
		s.migrate(c)
	case "SetupJoinTable":
		o.note(c.arg(2), "", migrated)
	case "SingularTable":
		o.naming.SingularTable = isOn(c.arg(0))
	case "Transaction", "Connection":
		o.apply(c.arg(0), &call{site: c.site, args: []value{session{orm: o}}})
	case "Scan":
		o.note(c.arg(0), "", scanned)
	case "Create", "CreateInBatches", "Save", "FirstOrCreate", "FirstOrInit", "Delete", "Updates", "First", "Last", "Take", "Find", "FindInBatches":
		writes := strings.Contains(name, "Create") || name == "Save"
		switch {
		case !s.aimed:
			o.note(c.arg(0), "", queried)
			o.noteLibraryModel(c.arg(0), c.site)
		case writes && !s.table.open && s.table.head != "":
			o.note(c.arg(0), s.table.head, queried)
		default:
			o.note(c.arg(0), "", scanned)
		}
		fallthrough
	default:
		for _, arg := range c.args {
			if !is[*function](arg) {
				o.expose(arg, foreign{})
			}
		}
	}
	return s
}

func (s session) migrate(c *call) {
	o := s.orm
	if s.table.open {
		o.out.gap(contract.Gap{Reason: "the table's name is only known at run time", Prefix: s.table.head, Suffix: s.table.tail, Place: c.place()})
		return
	}
	for _, model := range c.from(0) {
		if o.note(model, s.table.head, migrated) || o.noteLibraryModel(model, c.site) {
			o.migrations[c.site] = true
		} else if !slices.Contains(o.unknownModels, c.site) {
			o.unknownModels = append(o.unknownModels, c.site)
		}
	}
}

package pyfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

const alchemies = "sqlalchemy flask_sqlalchemy sqlmodel"

// alchemy reads the tables of SQLAlchemy, Flask-SQLAlchemy and SQLModel.
type alchemy struct {
	*machine
	// tables has the table that each mapped class keeps its own columns in.
	tables map[*class]*table
}

func readAlchemy(m *machine) {
	a := alchemy{m, map[*class]*table{}}
	var tables []*table
	for i := 0; i < len(m.classes); i++ {
		if t := a.model(m.classes[i]); t != nil {
			tables = append(tables, t)
		}
	}
	for _, made := range slices.Clone(m.made) {
		if made.from(alchemies, "Table") && made.call != nil {
			tables = append(tables, a.core(made))
		}
	}
	for _, t := range tables {
		m.addTable(t)
	}
}

func (a alchemy) core(made *foreign) *table {
	c := made.call
	t := &table{contract.Table{Name: spell(a.arg(c, 0, "name")), Source: "sqlalchemy", Place: c.Place}}
	t.Partial = c.named.has(text("autoload_with")) || c.named.has(text("autoload"))
	parts := slices.Clone(c.args[min(1, len(c.args)):])
	for _, later := range made.calls {
		if later.name == "append_column" {
			parts = append(parts, later.call.args...)
		}
	}
	for _, part := range parts {
		a.addPart(t, part)
	}
	return t
}

// addPart adds a column or a constraint.
func (a alchemy) addPart(t *table, part value) {
	if f := a.object(part); f == nil || f.path == "" {
		t.Partial = true
	} else if f.name == "Column" && f.call != nil {
		t.add(a.column(hole, hint{}, f.call.Place, f.call))
	} else {
		a.constrain(t, f)
	}
}

func (a alchemy) constrain(t *table, f *foreign) {
	if f == nil || f.call == nil {
		return
	}
	names := a.texts(&list{f.call.args})
	switch {
	case f.name == "UniqueConstraint":
		t.addUnique(names)
	case f.name == "Index" && len(names) > 0 && isTrue(a.arg(f.call, byName, "unique")):
		// An index on some of the rows is no key.
		if !slices.ContainsFunc(f.call.named.keys, func(key value) bool { return strings.HasSuffix(spell(key), "_where") }) {
			t.addUnique(names[1:])
		}
	case f.name == "PrimaryKeyConstraint" && !slices.ContainsFunc(names, hasHole):
		t.PrimaryKey = names
		for i, c := range t.Columns {
			if slices.Contains(names, c.Name) {
				t.Columns[i].Nullable = new(false)
			}
		}
	}
}

// model returns the table that a class adds, or nil.
func (a alchemy) model(c *class) *table {
	// own is the class and its mixins: all that no mapped ancestor already has.
	own, mapped := c.lineage(), (*class)(nil)
	if i := slices.IndexFunc(own, func(one *class) bool { return a.tables[one] != nil }); i >= 0 {
		mapped = own[i]
		own = slices.DeleteFunc(own, func(one *class) bool { return slices.Contains(mapped.order, value(one)) })
	}
	isSQLModel := c.extends("sqlmodel", "SQLModel")
	if !a.isMapped(c, isSQLModel) {
		return nil
	}
	t := &table{contract.Table{Source: "sqlalchemy", Place: c.Place}}
	t.Partial = slices.ContainsFunc(c.libraryBases(), func(base *foreign) bool { return !among(base.library(), alchemies+" flask_login pydantic") })
	for _, field := range a.fields(own) {
		a.field(t, c, field, isSQLModel)
	}
	if !is[none](a.declared("__table__", c)) {
		a.tables[c] = t
		return nil
	}
	name := a.declared("__tablename__", own...)
	if is[*function](a.declared("__tablename__", c.lineage()...)) {
		name = a.force(a.attribute(c, "__tablename__"))
	}
	if !is[none](a.declared("__table_args__", own...)) {
		for _, constraint := range a.items(a.attribute(c, "__table_args__")) {
			a.constrain(t, a.object(constraint))
		}
	}
	// Flask-SQLAlchemy keeps a subclass without a key in its parent's table, whatever name it states.
	isFlask := c.extends("flask_sqlalchemy", "Model")
	shares := isFlask && mapped != nil && len(t.PrimaryKey) == 0
	switch {
	case !is[none](name) && !shares:
		t.Name = spell(name)
	case isSQLModel:
		t.Name = strings.ToLower(c.name)
	case isFlask && !shares:
		t.Name = strings.TrimLeft(snakeCase(c.name), "_")
	case mapped != nil:
		shared := a.tables[mapped]
		for _, added := range t.Columns {
			shared.add(column{Column: added})
		}
		a.tables[c], shared.Partial = shared, shared.Partial || t.Partial
		return nil
	case len(t.Columns) > 0 && t.Partial:
		t.Name = hole
	default:
		return nil
	}
	a.tables[c] = t
	return t
}

func (a alchemy) isMapped(c *class, isSQLModel bool) bool {
	if isSQLModel {
		return isTrue(a.arg(c.header, byName, "table"))
	}
	isBase := func(one *class) bool {
		return decorator(one.decorators, "as_declarative as_declarative_base") != nil ||
			slices.ContainsFunc(one.header.args, func(base value) bool { return a.object(base).from(alchemies, "DeclarativeBase DeclarativeBaseNoMeta") })
	}
	if isBase(c) || isTrue(a.declared("__abstract__", c)) {
		return false
	}
	return slices.ContainsFunc(c.lineage(), isBase) || c.extends(alchemies, "declarative_base generate_base automap_base Model") ||
		decorator(c.decorators, "mapped mapped_as_dataclass") != nil ||
		// Under a base that cannot be read, a name or a key shows a model.
		slices.ContainsFunc(c.libraryBases(), func(base *foreign) bool {
			return base.path == "" || mentions(base.name, "Base Model") && base.library() != "pydantic"
		}) &&
			(!is[none](a.declared("__tablename__", c)) || slices.ContainsFunc(c.scope.members, func(field member) bool { return isColumn(a.object(field.value)) }))
}

func isColumn(f *foreign) bool {
	return f != nil && f.call != nil && among(f.name, "Column mapped_column") && (f.path == "" || among(f.library(), alchemies))
}

func (a alchemy) field(t *table, c *class, field member, isSQLModel bool) {
	v := field.value
	if f, ok := v.(*function); ok {
		if decorator(f.decorators, "declared_attr") == nil {
			return
		}
		v, field.annotation = a.force(a.attribute(c, field.name)), f.node.Field("return_type")
	}
	made := a.object(v)
	if made.from(alchemies, "deferred column_property") {
		if made = a.object(a.arg(made.call, 0, "")); !isColumn(made) {
			return
		}
	}
	if strings.HasPrefix(field.name, "__") || made != nil && among(made.name, "relationship Relationship") {
		return
	}
	var h hint
	a.readHint(a.eval(field.annotation, field.scope), &h, 0)
	isField := isSQLModel && field.annotation != nil && !h.classVariable && !strings.HasPrefix(field.name, "_") && field.name != "model_config"
	switch {
	case isColumn(made):
		if made.name == "Column" {
			h = hint{}
		}
		t.add(a.column(field.name, h, field.Place, append(h.calls, made.call)...))
	case isField:
		if made != nil && made.name == "Field" && made.call != nil {
			h.calls = append(h.calls, made.call)
		}
		t.add(a.sqlModelColumn(field, h))
	case h.mapped && field.bare:
		t.add(a.column(field.name, h, field.Place, h.calls...))
	case v == nil && !field.bare, made != nil && made.call != nil && (made.path == "" || mentions(made.name, "olumn") && !among(made.library(), alchemies)):
		t.Partial = true
	}
}

// hint is what an annotation says.
type hint struct {
	mapped, optional, classVariable bool
	// known means that all of it could be read.
	known  bool
	family contract.Family
	// calls are those of mapped_column or Field inside Annotated.
	calls []*call
}

var families = spread(map[string]contract.Family{
	"str EmailStr": contract.Text, "int": contract.Integer, "float Decimal": contract.Decimal,
	"bool": contract.Boolean, "datetime date": contract.Time, "bytes": contract.Bytes,
})

func (a alchemy) readHint(v value, h *hint, depth int) {
	switch v := a.force(v).(type) {
	case none:
		h.optional = true
	case *class:
		h.known = true
	case text:
		h.optional = h.optional || mentions(string(v), "None Optional[")
		h.mapped = h.mapped || strings.HasPrefix(string(v), "Mapped[")
	case *foreign:
		inner := v.index
		switch v.name {
		case "Mapped":
			h.mapped = true
		case "ClassVar":
			h.classVariable = true
		case "Optional":
			h.optional = true
		case "Union":
		case "Annotated":
			inner = inner[:min(1, len(inner))]
			for _, extra := range v.index[len(inner):] {
				if f := a.object(extra); f.from(alchemies, "mapped_column Field") && f.call != nil {
					h.calls = append(h.calls, f.call)
				}
			}
		default:
			h.known, h.family = v.path != "", families[v.name]
			return
		}
		for _, part := range inner {
			if depth < maxNesting {
				a.readHint(part, h, depth+1)
			}
		}
	}
}

func (h hint) nullable() *bool {
	if h.optional || h.known {
		return &h.optional
	}
	return nil
}

// column reads calls of Column or mapped_column, of which later ones override earlier ones.
func (a alchemy) column(name string, h hint, place contract.Place, calls ...*call) column {
	c := column{Column: contract.Column{Name: name, Family: h.family, Nullable: new(true), Place: place}}
	if h.mapped {
		c.Nullable = h.nullable()
	}
	for _, one := range calls {
		for i, given := range one.args {
			if given = a.force(given); i == 0 && is[text](given) {
				c.Name = spell(given)
			} else {
				a.setType(&c, given)
			}
		}
		if one.named.has(text("name")) {
			c.Name = spell(a.arg(one, byName, "name"))
		}
		a.setType(&c, a.arg(one, byName, "type_"))
		a.setKeys(&c, one)
	}
	return c
}

func (a alchemy) setKeys(c *column, from *call) {
	c.primary = c.primary || isTrue(a.arg(from, byName, "primary_key"))
	c.unique = c.unique || isTrue(a.arg(from, byName, "unique"))
	c.Nullable = flag(a.arg(from, byName, "nullable"), c.Nullable)
}

func (a alchemy) sqlModelColumn(field member, h hint) column {
	c := column{Column: contract.Column{Name: field.name, Family: h.family, Nullable: h.nullable(), Place: field.Place}}
	for _, one := range h.calls {
		if explicit := a.object(a.arg(one, byName, "sa_column")); isColumn(explicit) {
			return a.column(field.name, hint{}, field.Place, explicit.call)
		}
		if h.family == contract.Text {
			c.Length = size(a.arg(one, byName, "max_length"))
		}
		a.setType(&c, a.arg(one, byName, "sa_type"))
		a.setKeys(&c, one)
		if more, ok := a.arg(one, byName, "sa_column_kwargs").(*dict); ok {
			c.Name = spellOr(a.arg(&call{named: more}, byName, "name"), c.Name)
			a.setKeys(&c, &call{named: more})
		}
	}
	return c
}

// alchemyTypes has the SQL types of SQLAlchemy's generic ones. Those in capitals are SQL's own.
var alchemyTypes = spread(map[string]string{
	"String Unicode AutoString": "varchar", "Text UnicodeText": "text", "Integer": "integer", "BigInteger": "bigint", "SmallInteger": "smallint",
	"Numeric": "numeric", "Float": "float", "Double DOUBLE_PRECISION": "double precision", "Boolean": "boolean",
	"DateTime": "timestamp", "Date": "date", "Time": "time", "LargeBinary": "blob", "Uuid ARRAY ENUM Enum": "",
})

func (a alchemy) setType(c *column, v value) {
	f, ok := v.(*foreign)
	if is[*class](v) || is[*instance](v) || ok && (f.name == "with_variant" || !among(f.library(), alchemies)) {
		c.Family = "" // A type of the project's own, or one for each database, may store anything.
		return
	}
	if !ok {
		return
	}
	name, generic := alchemyTypes[f.name]
	if !generic && f.name != strings.ToUpper(f.name) {
		return
	}
	if c.Type, c.Family = name, ""; !generic {
		c.Type = strings.ToLower(f.name)
	}
	switch c.Type {
	case "varchar", "char", "nvarchar", "nchar", "binary", "varbinary":
		c.Length = size(a.arg(f.call, 0, "length"))
	case "numeric", "decimal":
		c.Length, c.Scale = size(a.arg(f.call, 0, "precision")), size(a.arg(f.call, 1, "scale"))
	case "timestamp":
		if isTrue(a.arg(f.call, 0, "timezone")) {
			c.Type = "timestamptz"
		}
	}
}

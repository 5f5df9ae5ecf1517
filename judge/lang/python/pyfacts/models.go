package pyfacts

import (
	"maps"
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// models reads the tables of Django's ORM.
type models struct {
	*machine
	tables map[*class]*table
}

// readDjangoModels also returns the tables' names, by their models' labels and names.
func readDjangoModels(m *machine) map[string]string {
	d, names := models{m, map[*class]*table{}}, map[string]string{}
	for i := 0; i < len(m.classes); i++ {
		if c := m.classes[i]; d.isModel(c) && !d.isAbstract(c) && !isTrue(d.option(c, "proxy")) {
			d.model(c)
			names[d.label(c)+"."+strings.ToLower(c.name)] = d.tables[c].Name
		}
	}
	return names
}

// libraryModels has the columns of Django's abstract models.
var libraryModels = map[string]string{
	"Model": "", "PermissionsMixin": "is_superuser", "AbstractBaseUser": "password last_login",
	"AbstractUser": "password last_login is_superuser username first_name last_name email is_staff is_active date_joined",
}

func isModelBase(base *foreign) bool {
	_, known := libraryModels[base.name]
	return known && base.library() == "django"
}

func (d models) isModel(c *class) bool {
	bases := c.libraryBases()
	return slices.ContainsFunc(bases, isModelBase) || len(bases) > 0 && slices.ContainsFunc(d.fields(c.lineage()), func(field member) bool {
		f := d.object(field.value)
		return f != nil && strings.HasPrefix(f.path, "django.db.") && isField(f) && field.name != "output_field"
	})
}

func isField(f *foreign) bool {
	return f != nil && f.call != nil && f.name != "GenericForeignKey" && (strings.HasSuffix(f.name, "Field") || strings.HasSuffix(f.name, "ForeignKey"))
}

func (d models) isAbstract(c *class) bool {
	meta, ok := d.declared("Meta", c).(*class)
	return ok && isTrue(d.declared("abstract", meta))
}

// option reads a model's Meta, which it takes from an abstract ancestor when it has none.
func (d models) option(c *class, name string) value {
	for _, one := range c.lineage() {
		if meta, ok := d.declared("Meta", one).(*class); ok && (one == c || d.isAbstract(one)) {
			return d.declared(name, meta.lineage()...)
		}
		if one != c && d.tables[one] != nil {
			break
		}
	}
	return none{}
}

// label is that of the application which holds a model.
func (d models) label(c *class) string {
	if label := d.option(c, "app_label"); !is[none](label) {
		return spell(label)
	}
	app := strings.TrimSuffix(path.Dir(c.File), "/migrations")
	for folder := app; folder != "." && folder != "/"; folder = path.Dir(folder) {
		if d.exists(folder+"/models") && path.Base(folder) != "models" || d.files[folder+"/apps"] == folder+"/apps.py" {
			app = folder
			break
		}
	}
	for _, name := range []string{app + "/apps", app} {
		vars := d.run(d.module(name)).scope.vars
		for _, key := range slices.Sorted(maps.Keys(vars)) {
			if config, ok := vars[key].(*class); ok && config.extends("django", "AppConfig") && !is[none](d.declared("label", config)) {
				return spell(d.declared("label", config))
			}
		}
	}
	if app == "." {
		return hole
	}
	return path.Base(app)
}

func (d models) model(c *class) {
	label := d.label(c)
	t := &table{contract.Table{Source: "django", Place: c.Place}}
	t.Name = strings.Trim(spellOr(d.option(c, "db_table"), label+"_"+strings.ToLower(c.name)), `"`)
	// A concrete parent keeps its own columns, and is linked to.
	var parents []*class
	inherited := func(v value) bool {
		return slices.ContainsFunc(parents, func(p *class) bool { return slices.Contains(p.order, v) })
	}
	var own []*class
	for _, one := range c.lineage() {
		switch {
		case inherited(one):
		case d.tables[one] != nil:
			parents = append(parents, one)
		case one == c || d.isAbstract(one):
			own = append(own, one)
		}
	}
	d.tables[c] = t
	columns, links := map[string]string{}, 0
	fields := d.fields(own)
	for _, field := range fields {
		if columns[field.name] = d.field(t, c, field); isField(d.object(field.value)) && isTrue(d.arg(d.object(field.value).call, byName, "parent_link")) {
			links++
			t.PrimaryKey = []string{columns[field.name]}
		}
	}
	for _, p := range parents[min(links, len(parents)):] {
		t.add(column{Column: contract.Column{Name: strings.ToLower(p.name) + "_ptr_id", Nullable: new(false), Place: c.Place}, primary: len(t.PrimaryKey) == 0})
	}
	for _, base := range c.libraryBases() {
		if !inherited(base) {
			d.inherit(t, c, base, columns)
		}
	}
	named := func(fields value) []string {
		names := d.texts(fields)
		for i, name := range names {
			if columns[name] != "" {
				names[i] = columns[name]
			}
		}
		return names
	}
	if key := d.object(d.declared("pk", own...)); key.from("django", "CompositePrimaryKey") && key.call != nil {
		t.PrimaryKey = named(&list{key.call.args})
	}
	if len(t.PrimaryKey) == 0 && !t.Partial {
		t.add(implicitID(c.Place))
	}
	d.uniques(t, c, named)
	d.addTable(t)
}

func implicitID(place contract.Place) column {
	return column{Column: contract.Column{Name: "id", Family: contract.Integer, Place: place}, primary: true}
}

func (d models) inherit(t *table, c *class, base *foreign, overridden map[string]string) {
	if !isModelBase(base) {
		t.Partial = true
		return
	}
	for name := range strings.FieldsSeq(libraryModels[base.name]) {
		if _, ok := overridden[name]; !ok {
			t.add(column{Column: contract.Column{Name: name, Nullable: new(name == "last_login"), Place: c.Place}, unique: name == "username"})
		}
	}
	for _, relation := range [][2]string{{"groups", "group"}, {"user_permissions", "permission"}} {
		if _, ok := overridden[relation[0]]; !ok && among(base.name, "AbstractUser PermissionsMixin") {
			d.joinTable(t.Name+"_"+relation[0], c.name, relation[1], c.Place)
		}
	}
}

func (d models) uniques(t *table, c *class, named func(fields value) []string) {
	if together, ok := d.option(c, "unique_together").(*list); ok && len(together.items) > 0 {
		if is[text](together.items[0]) {
			together = &list{[]value{together}}
		}
		for _, fields := range together.items {
			t.addUnique(named(fields))
		}
	}
	for _, constraint := range d.items(d.option(c, "constraints")) {
		if f := d.object(constraint); f.from("django", "UniqueConstraint") && is[none](d.arg(f.call, byName, "condition")) {
			t.addUnique(named(d.arg(f.call, byName, "fields")))
		}
	}
}

// fieldTypes has what each field is in every database.
var fieldTypes = spread(map[string]contract.Column{
	"CharField": {Type: "varchar"}, "SlugField": {Type: "varchar", Length: 50}, "EmailField": {Type: "varchar", Length: 254},
	"URLField": {Type: "varchar", Length: 200}, "FileField ImageField FilePathField": {Type: "varchar", Length: 100}, "TextField": {Type: "text"},
	"IntegerField PositiveIntegerField AutoField": {Type: "integer"}, "BigIntegerField PositiveBigIntegerField BigAutoField": {Type: "bigint"},
	"SmallIntegerField PositiveSmallIntegerField SmallAutoField": {Type: "smallint"}, "BooleanField": {Type: "boolean"},
	"DecimalField": {Type: "decimal"}, "FloatField": {Type: "double precision"}, "DateTimeField": {Type: "timestamp"},
	"DateField": {Type: "date"}, "TimeField": {Type: "time"}, "BinaryField": {Family: contract.Bytes},
})

// field adds a member's column or join table, and returns the column's name.
func (d models) field(t *table, c *class, field member) string {
	f := d.object(field.value)
	if !isField(f) {
		t.Partial = t.Partial || f != nil && f.path == "" && f.call != nil
		return ""
	}
	if isManyToMany(f) {
		if is[none](d.arg(f.call, byName, "through")) {
			d.joinTable(spellOr(d.arg(f.call, byName, "db_table"), t.Name+"_"+field.name), c.name, d.target(c, d.arg(f.call, 0, "to")), field.Place)
		}
		return ""
	}
	made := d.column(field)
	t.add(made)
	return made.Name
}

func isManyToMany(f *foreign) bool { return strings.HasSuffix(f.name, "ManyToManyField") }

func (d models) column(field member) column {
	f := d.object(field.value)
	var made column
	if is[*foreign](field.value) && f.library() == "django" {
		made.Column = fieldTypes[f.name]
		made.Nullable = flag(d.arg(f.call, byName, "null"), new(f.name == "NullBooleanField"))
	}
	made.Name, made.Place = field.name, field.Place
	if mentions(f.name, "ForeignKey OneToOneField") {
		made.Name += "_id"
	}
	if f.call.named.has(text("db_column")) {
		made.Name = spellOr(d.arg(f.call, byName, "db_column"), made.Name)
	}
	if length := d.arg(f.call, byName, "max_length"); made.Type == "varchar" && !is[none](length) {
		made.Length = size(length)
	}
	if made.Type == "decimal" {
		made.Length, made.Scale = size(d.arg(f.call, 2, "max_digits")), size(d.arg(f.call, 3, "decimal_places"))
	}
	made.primary = isTrue(d.arg(f.call, byName, "primary_key"))
	made.unique = isTrue(d.arg(f.call, byName, "unique")) || f.name == "OneToOneField"
	return made
}

// target is the name of the model that a relation points at.
func (d models) target(from *class, to value) string {
	switch to := to.(type) {
	case *class:
		return to.name
	case *foreign:
		if among(to.name, "get_user_model AUTH_USER_MODEL") {
			if custom, ok := d.setting("AUTH_USER_MODEL").(text); ok {
				return d.target(from, custom)
			}
			return "user"
		}
		if to.path != "" && to.call == nil {
			return to.name
		}
	case text:
		if to == "self" {
			return from.name
		}
		return string(to[strings.LastIndex(string(to), ".")+1:])
	}
	return hole
}

func (d models) joinTable(name, from, to string, place contract.Place) {
	from, to = strings.ToLower(from)+"_id", strings.ToLower(to)+"_id"
	if from == to {
		from, to = "from_"+from, "to_"+to
	}
	t := &table{contract.Table{Name: name, Source: "django", Place: place}}
	t.add(implicitID(place))
	for _, side := range []string{from, to} {
		t.add(column{Column: contract.Column{Name: side, Nullable: new(false), Place: place}})
	}
	t.addUnique([]string{from, to})
	d.addTable(t)
}

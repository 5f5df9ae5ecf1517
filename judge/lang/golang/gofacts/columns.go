package gofacts

import (
	"cmp"
	"go/ast"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gorm.io/gorm/schema"

	"lattice/judge/contract"
	"lattice/judge/lazy"
)

// layout is what GORM makes of a struct's fields.
type layout struct {
	columns   []column
	relations []relation
	partial   bool
}

type column struct {
	contract.Column
	field    string
	settings settings
	// tag is the settings as written, where an index may come more than once.
	tag     string
	primary bool
	// depth counts the embeddings that it came through.
	depth int
}

// relation is a field that holds other models.
type relation struct {
	field    string
	to       *typ
	settings settings
	place    contract.Place
}

// settings is a gorm tag, with its keys in upper case.
type settings map[string]string

func settingsOf(f field) settings {
	found := schema.ParseTagSetting(f.tag.Get("sql"), ";")
	maps.Copy(found, schema.ParseTagSetting(f.tag.Get("gorm"), ";"))
	return found
}

func (s settings) value(keys ...string) string {
	for _, key := range keys {
		if s[key] != "" {
			return s[key]
		}
	}
	return ""
}

func (s settings) has(keys ...string) bool {
	v := s.value(keys...)
	return v != "" && !strings.EqualFold(v, "false")
}

func (s settings) number(key string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(s[key]))
	return max(n, 0)
}

// maxColumns is more than any database allows in a table.
const maxColumns = 5000

func (o *orm) layoutOf(t *typ) layout {
	var whole layout
	o.addFields(&whole, t, "", []*member{t.member})
	if !slices.ContainsFunc(whole.columns, func(one column) bool { return one.primary }) {
		if i := slices.IndexFunc(whole.columns, func(one column) bool { return one.Name == "id" || one.field == "ID" }); i >= 0 {
			whole.columns[i].primary = true
		}
	}
	return whole
}

func (o *orm) addFields(whole *layout, t *typ, prefix string, within []*member) {
	fields, home := o.fieldsOf(t)
	for _, f := range fields {
		if o.steps++; o.steps > o.budget || len(whole.columns) > maxColumns {
			whole.partial = true
			return
		}
		tag := settingsOf(f)
		if ignore := strings.ToLower(strings.TrimSpace(tag["-"])); !ast.IsExported(f.name) || ignore == "-" || ignore == "all" ||
			ignore == "migration" && tag.has("->") {
			continue
		}
		of, place := o.typeOf(f.expr, home), home.file.place(f.node)
		family, isValue := o.familyOf(of)
		if of.path != "" && !isStandard(of.path) && slices.ContainsFunc(fields, func(key field) bool { return key.name == f.name+"ID" }) {
			isValue = false // It belongs to another module's model.
		}
		inner := prefix + tag.value("EMBEDDEDPREFIX", "EMBEDDED_PREFIX")
		switch embeds := tag.has("EMBEDDED") || f.embedded && family == "" && (!isValue || of.path != ""); {
		case embeds && isGorm(of.path) && of.name == "Model":
			o.addBaseModel(whole, inner, len(within), place)
		case embeds && o.isStruct(of) && len(within) < maxTypeDepth && !slices.Contains(within, of.member):
			o.addFields(whole, of, inner, append(slices.Clip(within), of.member))
		case embeds:
			whole.partial = whole.partial || !isStandard(of.path) || of.path == ""
		case isValue && family != "", tag.has("SERIALIZER", "JSON"), (isValue || tag.has("TYPE")) && !tag.has("MANY2MANY", "FOREIGNKEY"):
			if tag.has("SERIALIZER", "JSON") {
				family = ""
			}
			name := prefix + cmp.Or(strings.Trim(tag["COLUMN"], "`\" "), o.naming.ColumnName("", f.name))
			described := describe(name, family, tag, place)
			if stated := strings.ToLower(tag["TYPE"]); stated == "int" || stated == "uint" {
				described.Type, described.Also = "int", integerTypes(o.underlying(of).name, stated == "uint", tag.number("SIZE"))
			}
			whole.add(column{Column: described, field: f.name, settings: tag, tag: f.tag.Get("gorm"), primary: tag.has("PRIMARYKEY", "PRIMARY_KEY"), depth: len(within)})
		default:
			if to := o.modelOf(opaque{of: of}); to != nil {
				whole.relations = append(whole.relations, relation{f.name, to, tag, place})
			}
		}
	}
}

// addBaseModel adds the fields of gorm.Model.
func (o *orm) addBaseModel(whole *layout, prefix string, depth int, place contract.Place) {
	for _, name := range []string{"ID", "CreatedAt", "UpdatedAt", "DeletedAt"} {
		one := column{Column: contract.Column{Name: prefix + o.naming.ColumnName("", name), Family: contract.Time, Place: place}, field: name, depth: depth + 1}
		if name == "ID" {
			one.Family, one.primary, one.settings = contract.Integer, true, settings{"PRIMARYKEY": "PRIMARYKEY"}
		}
		whole.add(one)
	}
}

// add lets the column that is embedded least deeply hide others of its name.
func (l *layout) add(one column) {
	if i := slices.IndexFunc(l.columns, func(other column) bool { return other.Name == one.Name }); i < 0 {
		l.columns = append(l.columns, one)
	} else if one.depth < l.columns[i].depth {
		l.columns[i] = one
	}
}

// libraryFamilies are the families of the types of time, database/sql and GORM, by name.
var libraryFamilies = map[string]contract.Family{
	"Time": contract.Time, "NullTime": contract.Time, "DeletedAt": contract.Time, "Duration": contract.Integer,
	"NullString": contract.Text, "NullBool": contract.Boolean, "NullFloat64": contract.Decimal,
	"NullInt16": contract.Integer, "NullInt32": contract.Integer, "NullInt64": contract.Integer, "NullByte": contract.Integer,
}

// familyOf reports whether a type is stored in a column, and as what, if that is certain.
func (o *orm) familyOf(t *typ) (family contract.Family, isValue bool) {
	if o.methodsNamed(t, "Value") != nil || o.methodsNamed(t, "GormDataType") != nil {
		return "", true
	}
	switch under := o.underlying(t); {
	case under.path == "time" || under.path == "database/sql" || isGorm(under.path):
		return libraryFamilies[under.name], true
	case under.path != "":
		return "", true
	case under.name == "string":
		return contract.Text, true
	case under.name == "bool":
		return contract.Boolean, true
	case under.shape == nil && isInteger(under.name):
		return contract.Integer, true
	case under.shape == nil && strings.HasPrefix(under.name, "float"):
		return contract.Decimal, true
	case under.shape == nil:
		return "", under.name != "any" && under.name != "error"
	}
	if element := o.element(t); element != nil && (element.name == "byte" || element.name == "uint8") {
		return contract.Bytes, true
	}
	// A struct that embeds a library's value, such as sql.NullTime, has its Value method.
	fields, home := o.fieldsOf(t)
	return "", len(fields) == 1 && fields[0].embedded && o.typeOf(fields[0].expr, home).path != "" && fields[0].name != "Model"
}

// generalTypes are the values of a type setting that GORM maps to each database's own type.
var generalTypes = map[string]contract.Family{
	"bool": contract.Boolean, "int": contract.Integer, "uint": contract.Integer, "float": contract.Decimal,
	"string": contract.Text, "time": contract.Time, "bytes": contract.Bytes,
}

// integerTypes is what GORM makes of type:int in MySQL and Postgres. It goes by
// the size, or else by the Go type, while the author mostly means SQL's int.
func integerTypes(goType string, unsigned bool, size int) []string {
	bits, _ := strconv.Atoi(strings.TrimLeftFunc(goType, unicode.IsLetter))
	bits = cmp.Or(size, bits, map[string]int{"byte": 8, "bool": 8, "rune": 32}[goType], 64)
	wider := bits
	if unsigned {
		wider++ // Postgres has no unsigned types.
	}
	mysql := []string{"tinyint", "smallint", "mediumint", "integer", "bigint"}[min((bits-1)/8, 4)]
	postgres := []string{"smallint", "integer", "bigint"}[min((wider-1)/16, 2)]
	return slices.Compact([]string{mysql, postgres})
}

var statedType = lazy.Regexp(`^(\w+(?: varying| precision)?)\s*(?:\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\))?( with(?:out)? time zone)?(\[\])?`)

func describe(name string, family contract.Family, tag settings, place contract.Place) contract.Column {
	described := contract.Column{Name: name, Place: place}
	stated := strings.ToLower(strings.Join(strings.Fields(tag["TYPE"]), " "))
	if parts := statedType().FindStringSubmatch(stated); parts != nil && generalTypes[stated] == "" {
		described.Type = parts[1] + parts[4] + parts[5]
		described.Length, _ = strconv.Atoi(parts[2])
		described.Scale, _ = strconv.Atoi(parts[3])
	} else {
		switch described.Family = cmp.Or(generalTypes[stated], family); described.Family {
		case contract.Text, contract.Bytes:
			described.Length = tag.number("SIZE")
		case contract.Decimal:
			described.Length, described.Scale = tag.number("PRECISION"), tag.number("SCALE")
		}
	}
	if tag.has("NOT NULL", "NOTNULL") || strings.Contains(stated, "not null") {
		described.Nullable = new(false)
	} else if tag.has("NULL") {
		described.Nullable = new(true)
	}
	return described
}

// keys finds the columns of some fields, given with commas between, or else the primary key.
func (l layout) keys(fields string) []column {
	var found []column
	for name := range strings.SplitSeq(fields, ",") {
		for _, one := range l.columns {
			if name = strings.TrimSpace(name); name == "" && one.primary || one.field == name || one.Name == name {
				found = append(found, one)
			}
		}
	}
	return found
}

func (l layout) table(name string, place contract.Place) contract.Table {
	table := contract.Table{Name: name, Partial: l.partial, Source: "gorm", Place: place}
	indexes, unique := map[string][]string{}, []string(nil)
	for _, one := range l.columns {
		if one.primary {
			one.Nullable, table.PrimaryKey = new(false), append(table.PrimaryKey, one.Name)
		}
		table.Columns = append(table.Columns, one.Column)
		for _, index := range one.indexes() {
			if indexes[index.name] = append(indexes[index.name], one.Name); index.unique && !slices.Contains(unique, index.name) {
				unique = append(unique, index.name)
			}
		}
	}
	for _, index := range unique {
		if !slices.ContainsFunc(table.Unique, func(other []string) bool { return slices.Equal(other, indexes[index]) }) {
			table.Unique = append(table.Unique, indexes[index])
		}
	}
	return table
}

type index struct {
	name   string
	unique bool
}

// indexes lists the indexes that a column is part of. One without a name is the column's own.
func (c column) indexes() []index {
	var found []index
	for setting := range strings.SplitSeq(c.tag, ";") {
		key, rest, _ := strings.Cut(setting, ":")
		key = strings.ToUpper(strings.TrimSpace(key))
		name, options, _ := strings.Cut(rest, ",")
		more := settings(schema.ParseTagSetting(options, ","))
		switch name = cmp.Or(name, more["COMPOSITE"], key+" "+c.Name); key {
		case "UNIQUE":
			found = append(found, index{key + " " + c.Name, c.settings.has(key)})
		case "UNIQUEINDEX", "UNIQUE_INDEX", "INDEX":
			found = append(found, index{name, key != "INDEX" || more.has("UNIQUE") || strings.EqualFold(more["CLASS"], "UNIQUE")})
		}
	}
	return found
}

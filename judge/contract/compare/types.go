package compare

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// sqlType is a type under all its names.
type sqlType struct {
	// names begins with the usual one.
	names string
	// kin is the type that models do not tell it from, if there is one.
	kin string
	// holders are the families of a language's own types that can hold its values. None means any.
	holders string
	// sized means that its length limits the values, and is no mere display width.
	sized bool
}

var sqlTypes = []sqlType{
	{names: "varchar,character varying,nvarchar,varchar2", holders: "text bytes", sized: true},
	{names: "char,character,nchar,bpchar", holders: "text bytes", sized: true},
	{names: "text", holders: "text bytes"},
	{names: "tinytext", kin: "text", holders: "text bytes"},
	{names: "mediumtext", kin: "text", holders: "text bytes"},
	{names: "longtext", kin: "text", holders: "text bytes"},
	{names: "boolean,bool", holders: "boolean integer"},
	{names: "tinyint", holders: "integer boolean"},
	{names: "smallint,int2,smallserial,serial2", holders: "integer boolean"},
	{names: "mediumint", holders: "integer"},
	{names: "integer,int,int4,serial,serial4", holders: "integer"},
	{names: "bigint,int8,bigserial,serial8", holders: "integer"},
	{names: "decimal,numeric,dec", holders: "decimal text integer", sized: true},
	{names: "double precision,double,float8", holders: "decimal"},
	{names: "real,float4", kin: "double precision", holders: "decimal"},
	{names: "float", kin: "double precision", holders: "decimal"},
	{names: "timestamp,datetime,timestamp without time zone", holders: "time text"},
	{names: "timestamptz,timestamp with time zone", kin: "timestamp", holders: "time text"},
	{names: "date", holders: "time text"},
	{names: "time,time without time zone,timetz,time with time zone"},
	{names: "json"},
	{names: "jsonb", kin: "json"},
	{names: "uuid", holders: "text bytes"},
	{names: "blob,bytea", holders: "bytes text"},
	{names: "mediumblob", kin: "blob", holders: "bytes text"},
	{names: "longblob", kin: "blob", holders: "bytes text"},
	{names: "binary", holders: "bytes text", sized: true},
	{names: "varbinary", holders: "bytes text", sized: true},
}

func (t sqlType) name() string {
	name, _, _ := strings.Cut(t.names, ",")
	return name
}

// typeOf reports whether it knows the type. One that it does not, such as an enum, keeps its name.
func typeOf(column contract.Column) (sqlType, bool) {
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(column.Type)), func(word string) bool { return word == "unsigned" || word == "zerofill" })
	name := strings.Join(words, " ")
	if element, ok := strings.CutSuffix(name, "[]"); ok {
		inner, _ := typeOf(contract.Column{Type: element})
		return sqlType{names: inner.name() + "[]"}, false
	}
	for _, t := range sqlTypes {
		if strings.Contains(","+t.names+",", ","+name+",") {
			return t, true
		}
	}
	return sqlType{names: name}, false
}

// columnsDiffer compares what both columns state. Exact says that both were written as SQL.
func columnsDiffer(promised, actual contract.Column, exact bool) bool {
	return typesDiffer(promised, actual, exact) || promised.Nullable != nil && actual.Nullable != nil && *promised.Nullable != *actual.Nullable
}

func typesDiffer(promised, actual contract.Column, exact bool) bool {
	want, wantKnown := typeOf(promised)
	have, haveKnown := typeOf(actual)
	pair := []string{want.name(), have.name()}
	switch {
	case promised.Type == "", slices.Contains(actual.Also, want.name()):
		return false
	case actual.Type == "":
		if actual.Family != "" && want.holders != "" && !strings.Contains(want.holders, string(actual.Family)) {
			return true
		}
		if actual.Family == contract.Integer && promised.Scale > 0 {
			return true
		}
	// MySQL's boolean is a tinyint.
	case slices.Contains(pair, "boolean") && slices.Contains(pair, "tinyint"):
	// Without a length, a varchar is a text.
	case slices.Contains(pair, "varchar") && slices.Contains(pair, "text") && !exact && promised.Length+actual.Length == 0:
	case exact && want.name() != have.name():
		return true
	case wantKnown && haveKnown && cmp.Or(want.kin, want.name()) != cmp.Or(have.kin, have.name()):
		return true
	}
	sized := want.sized && promised.Length > 0 && actual.Length > 0 && actual.Family != contract.Integer
	return sized && (promised.Length != actual.Length || promised.Scale != actual.Scale && (exact || actual.Scale > 0))
}

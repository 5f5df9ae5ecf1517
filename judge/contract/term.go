package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Part is what a Term is about, in words fit for a message.
type Part string

// The parts of a contract.
const (
	OfRoute      Part = "route"
	OfTable      Part = "table"
	OfColumn     Part = "column"
	OfPrimaryKey Part = "primary key"
	OfUniqueKey  Part = "unique key"
	OfErrorCode  Part = "error code"
	OfRow        Part = "seed row"
)

// Term is the smallest fact that can be promised and kept. Part says which fields are set.
type Term struct {
	Part  Part
	Route Route
	// Table is set for a table and for everything in one.
	Table  string
	Column Column
	Key    []string
	Code   ErrorCode
	Row    Row
	// Gone turns the term into its opposite: the thing is dropped or retired.
	Gone bool
	Place
}

// Terms takes the facts apart.
func (f Facts) Terms() []Term {
	var terms []Term
	for _, route := range f.Routes {
		terms = append(terms, Term{Part: OfRoute, Route: route, Place: route.Place})
	}
	for _, table := range f.Tables {
		terms = append(terms, Term{Part: OfTable, Table: table.Name, Place: table.Place})
		for _, column := range table.Columns {
			terms = append(terms, Term{Part: OfColumn, Table: table.Name, Column: column, Place: column.Place})
		}
		if len(table.PrimaryKey) > 0 {
			terms = append(terms, Term{Part: OfPrimaryKey, Table: table.Name, Key: table.PrimaryKey, Place: table.Place})
		}
		for _, key := range table.Unique {
			terms = append(terms, Term{Part: OfUniqueKey, Table: table.Name, Key: key, Place: table.Place})
		}
	}
	for _, code := range f.ErrorCodes {
		terms = append(terms, Term{Part: OfErrorCode, Code: code, Place: code.Place})
	}
	for _, row := range f.Seeds {
		terms = append(terms, Term{Part: OfRow, Table: row.Table, Row: row, Place: row.Place})
	}
	return terms
}

// Kind is the kind of fact that keeps the term.
func (t Term) Kind() Kind {
	switch t.Part {
	case OfRoute:
		return Routes
	case OfErrorCode:
		return ErrorCodes
	case OfRow:
		return Seeds
	default:
		return Tables
	}
}

// Name says which thing of its Part the term is about.
func (t Term) Name() string {
	switch t.Part {
	case OfRoute:
		return t.Route.Method + " " + t.Route.Path
	case OfColumn:
		return t.Table + "." + t.Column.Name
	case OfPrimaryKey, OfUniqueKey:
		return t.Table + " (" + strings.Join(t.Key, ", ") + ")"
	case OfErrorCode:
		return cmp.Or(t.Code.Name, t.Code.Value)
	case OfRow:
		return t.Table + " (" + strings.Join(t.Row.Values, ", ") + ")"
	default:
		return t.Table
	}
}

// ID is the same for any two terms about one thing, however they spell it and whatever they say of it.
func (t Term) ID() string {
	name := strings.ToLower(t.Name())
	switch t.Part {
	case OfRoute:
		name = t.Route.Method + " " + ReadPath(t.Route.Path).String()
	case OfPrimaryKey:
		name = strings.ToLower(t.Table)
	case OfUniqueKey:
		name = strings.ToLower(t.Table) + " " + KeyID(t.Key)
	}
	return string(t.Part) + " " + name
}

// KeyID is the same for keys of the same columns, in any order.
func KeyID(columns []string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(strings.ToLower(strings.Join(columns, ",")), ",")), ",")
}

// String is all that the term says.
func (t Term) String() string {
	switch {
	case t.Gone:
		return "no " + string(t.Part) + " " + t.Name()
	case t.Part == OfColumn:
		return t.Table + "." + t.Column.Describe()
	case t.Part == OfErrorCode && t.Code.Name != "" && t.Code.Value != "":
		return t.Code.Name + " = " + t.Code.Value
	case t.Part == OfRoute, t.Part == OfErrorCode:
		return t.Name()
	default:
		return string(t.Part) + " " + t.Name()
	}
}

// Describe is all that the column states.
func (c Column) Describe() string {
	text := strings.TrimSpace(c.Name + " " + cmp.Or(c.Type, string(c.Family)))
	switch {
	case c.Scale > 0:
		text += fmt.Sprintf("(%d,%d)", c.Length, c.Scale)
	case c.Length > 0:
		text += fmt.Sprintf("(%d)", c.Length)
	}
	switch {
	case c.Nullable == nil:
		return text
	case *c.Nullable:
		return text + " NULL"
	default:
		return text + " NOT NULL"
	}
}

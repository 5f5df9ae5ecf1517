// Package contract holds, as plain values, what a spec promises and what code
// provides: routes, tables, error codes, seed data and interfaces.
package contract

// Place is a line of a commit.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Facts is one side of a comparison.
type Facts struct {
	Routes     []Route     `json:"routes"`
	Tables     []Table     `json:"tables"`
	ErrorCodes []ErrorCode `json:"error_codes"`
	Seeds      []Row       `json:"seeds"`
	// Gaps are where a reader knows that it does not see everything.
	Gaps []Gap `json:"gaps"`
}

// AnyMethod is the method of a route that answers them all.
const AnyMethod = "ANY"

// Route is one method on one full path.
type Route struct {
	// Method is in upper case.
	Method string `json:"method"`
	// Path starts with a slash, and spells its parameters as its source does.
	Path string `json:"path"`
	// Relative marks a promise from a design document, where a prefix such as /api/v1 often goes unsaid.
	Relative bool `json:"-"`
	// Planned marks a promise that its spec sets apart from the others as not yet built.
	Planned bool `json:"-"`
	Place
}

// Table is a table, or the model of one. What its source does not state is left zero.
type Table struct {
	Name       string     `json:"name"`
	Columns    []Column   `json:"columns"`
	PrimaryKey []string   `json:"primary_key,omitempty"`
	Unique     [][]string `json:"unique,omitempty"`
	// Partial means that it may have more columns: a spec only alters it, or a
	// model takes some from a type that could not be read.
	Partial bool `json:"partial,omitempty"`
	// Source names the reader: sql, gorm, prisma and so on.
	Source string `json:"source"`
	Place
}

// SQL is the Source of a table that SQL statements define.
const SQL = "sql"

// Column is a column of a Table.
type Column struct {
	Name string `json:"name"`
	// Type is the SQL type as stated, without its arguments, such as varchar.
	Type string `json:"type,omitempty"`
	// Also lists what an ORM makes of Type instead, on one database or another.
	Also []string `json:"also,omitempty"`
	// Length is the length or precision, and Scale the digits after the point.
	Length int `json:"length,omitempty"`
	Scale  int `json:"scale,omitempty"`
	// Family is what a language's own type says, when no SQL type is stated.
	Family   Family `json:"family,omitempty"`
	Nullable *bool  `json:"nullable,omitempty"`
	Place
}

// Family is a broad kind of value.
type Family string

// The families.
const (
	Text    Family = "text"
	Integer Family = "integer"
	Decimal Family = "decimal"
	Boolean Family = "boolean"
	Time    Family = "time"
	Bytes   Family = "bytes"
)

// ErrorCode is an application's error code. A spec may give either part alone.
type ErrorCode struct {
	// Name is the constant's or enum member's own name.
	Name string `json:"name"`
	// Value is evaluated: a decimal integer, or the text of a string.
	Value string `json:"value"`
	// Incidental marks a constant of the code that does not look like an error
	// code. It can keep a spec's promise, but is never listed as one.
	Incidental bool `json:"incidental,omitempty"`
	Place
}

// Row is one row of seed data.
type Row struct {
	Table string `json:"table"`
	// Columns is empty when the values are given by position.
	Columns []string `json:"columns"`
	Values  []string `json:"values"`
	Place
}

// The values of a Row that are not plain text.
const (
	Null = "NULL"
	// Computed is left to the database, as now() is. It equals any value.
	Computed = "(computed)"
)

// Kind is a kind of fact.
type Kind string

// The kinds.
const (
	Routes     Kind = "routes"
	Tables     Kind = "tables"
	ErrorCodes Kind = "error_codes"
	Seeds      Kind = "seeds"
)

// Gap is a place that may hold facts which could not be read. What a spec
// promises and a gap could explain goes to a person, and is never called missing.
type Gap struct {
	Kind   Kind   `json:"kind"`
	Reason string `json:"reason"`
	// Prefix and Suffix are the known start and end of the path or name, and
	// Method the route's method. Each is empty when unknown.
	Prefix string `json:"prefix,omitempty"`
	Suffix string `json:"suffix,omitempty"`
	Method string `json:"method,omitempty"`
	Place
}

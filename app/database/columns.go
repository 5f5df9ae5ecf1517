package database

import (
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Text replaces what Postgres refuses in text: NUL, and bytes that are not UTF-8.
// Every argument of a statement passes through it.
func Text(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Key shortens a user's text for an index, where Postgres takes 2,700 bytes to a row.
func Key(text string) string {
	const longest, kept = 600, 500
	if text = Text(text); len(text) <= longest {
		return text
	}
	return fmt.Sprintf("%s…%.8x", strings.ToValidUTF8(text[:kept], ""), sha256.Sum256([]byte(text)))
}

// Document is a column of JSON text.
type Document[T any] struct{ Of *T }

// Scan implements sql.Scanner.
func (d Document[T]) Scan(column any) error {
	var text sql.NullString
	if err := text.Scan(column); err != nil {
		return err
	}
	return json.Unmarshal([]byte(text.String), d.Of)
}

// Value implements driver.Valuer.
func (d Document[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(d.Of)
	return string(text), err
}

// JSON makes a value a column.
func JSON[T any](value *T) Document[T] { return Document[T]{value} }

// Moment is a column of microseconds since 1970.
type Moment struct{ Of *time.Time }

// Scan implements sql.Scanner.
func (m Moment) Scan(column any) error {
	var micros sql.NullInt64
	err := micros.Scan(column)
	*m.Of = time.UnixMicro(micros.Int64).UTC()
	return err
}

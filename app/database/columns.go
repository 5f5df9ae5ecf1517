package database

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"time"
)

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

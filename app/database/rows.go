package database

import "context"

// List reads each row of a query into a T, whose columns fields points at.
func List[T any](ctx context.Context, conn Conn, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := conn.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []T
	for rows.Next() {
		var value T
		if err := rows.Scan(fields(&value)...); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// Column reads the only column of a query.
func Column[T any](ctx context.Context, conn Conn, query string, args ...any) ([]T, error) {
	return List(ctx, conn, func(value *T) []any { return []any{value} }, query, args...)
}

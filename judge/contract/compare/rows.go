package compare

import (
	"slices"
	"strings"
	"time"

	"lattice/judge/contract"
)

// row is a Row with its names and values in one spelling.
type row struct {
	written         contract.Row
	columns, values []string
}

func readRow(written contract.Row) row {
	r := row{written: written}
	for _, column := range written.Columns {
		r.columns = append(r.columns, strings.ToLower(strings.ReplaceAll(column, "_", "")))
	}
	for _, value := range written.Values {
		r.values = append(r.values, canonical(value))
	}
	return r
}

func indexRows(rows []contract.Row) map[string][]row {
	index := map[string][]row{}
	for _, r := range rows {
		index[tableKey(r.Table)] = append(index[tableKey(r.Table)], readRow(r))
	}
	return index
}

// canonical makes one of 1, 1.0 and true, and of the ways to write a moment.
func canonical(value string) string {
	whole, fraction, hasPoint := strings.Cut(value, ".")
	switch {
	case strings.EqualFold(value, "true"):
		return "1"
	case strings.EqualFold(value, "false"):
		return "0"
	case hasPoint && isNumber(whole) && isNumber(fraction):
		return strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
	case len(value) >= len(time.DateOnly) && value[4] == '-':
		for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07", time.DateOnly} {
			if moment, err := time.Parse(layout, value); err == nil {
				return moment.UTC().Format(time.RFC3339Nano)
			}
		}
	}
	return value
}

// value returns what the row holds in the column that another row has at an index.
func (r row) value(other row, index int) string {
	if len(r.columns) > 0 && len(other.columns) > 0 {
		index = slices.Index(r.columns, other.columns[index])
	}
	if index < 0 || index >= len(r.values) {
		return contract.Null
	}
	return r.values[index]
}

// has reports whether the row holds one value of a promised row. A CSV file cannot tell NULL from nothing.
func (r row) has(promised row, index int) bool {
	want, have := promised.values[index], r.value(promised, index)
	return want == have || want == contract.Computed || have == contract.Computed || want == contract.Null && have == ""
}

func (c *Code) checkRow(promise contract.Row) Result {
	promised := readRow(promise)
	result := c.absent(contract.Seeds, tableKey(promise.Table))
	for _, r := range c.rows[tableKey(promise.Table)] {
		agreed := 0
		for agreed < len(promised.values) && r.has(promised, agreed) {
			agreed++
		}
		if agreed == 0 {
			continue
		}
		found := contract.Term{Part: contract.OfRow, Table: r.written.Table, Row: r.written, Place: r.written.Place}
		if agreed == len(promised.values) {
			return Result{State: Kept, Found: found}
		}
		// The first value is nearly always the row's key.
		if result.State == Missing {
			result = Result{State: Differs, Found: found}
		}
	}
	return result
}

package sqlfacts

import (
	"slices"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"lattice/judge/contract"
)

// maxEditedRows bounds the rows that each DELETE and UPDATE is tried on.
const maxEditedRows = 1000

// editRows replays a DELETE, UPDATE or TRUNCATE on the rows inserted so far.
// Both dialects write the simple forms alike, but for the quotes of a name.
func (s *Schema) editRows(st statement) {
	if s.Outline || s.SkipRows || len(st.tokens) > maxTokens {
		return
	}
	parser, err := sqlparser.New(sqlparser.Options{})
	if err != nil {
		return
	}
	parsed, err := parser.Parse(st.text(func(t token) string {
		if strings.HasPrefix(t.text, `"`) {
			return "`" + t.name() + "`"
		}
		return t.text
	}))
	if err != nil {
		return
	}
	switch edit := parsed.(type) {
	case *sqlparser.TruncateTable:
		if t := s.tables[strings.ToLower(edit.Table.Name.String())]; t != nil {
			t.rows = nil
		}
	case *sqlparser.Delete:
		if t := s.edited(edit.TableExprs); t != nil && edit.Limit == nil {
			t.rows = slices.DeleteFunc(t.rows, func(row contract.Row) bool { return edit.Where == nil || selects(edit.Where.Expr, row) })
		}
	case *sqlparser.Update:
		if t := s.edited(edit.TableExprs); t != nil && edit.Limit == nil {
			t.update(edit)
		}
	}
}

// edited is the one table that a statement is about, or nil.
func (s *Schema) edited(from []sqlparser.TableExpr) *table {
	if one, ok := from[0].(*sqlparser.AliasedTableExpr); ok && len(from) == 1 {
		if name, ok := one.Expr.(sqlparser.TableName); ok {
			if t := s.tables[strings.ToLower(name.Name.String())]; t != nil && len(t.rows) <= maxEditedRows {
				return t
			}
		}
	}
	return nil
}

func (t *table) update(edit *sqlparser.Update) {
	for _, row := range t.rows {
		if edit.Where != nil && !selects(edit.Where.Expr, row) {
			continue
		}
		for _, set := range edit.Exprs {
			if i := columnOf(row, set.Name); i >= 0 {
				row.Values[i] = valueMySQL(set.Expr)
			}
		}
	}
}

func columnOf(row contract.Row, name *sqlparser.ColName) int {
	return slices.IndexFunc(row.Columns, name.Name.EqualString)
}

// selects reports whether a condition surely holds for a row. It knows =, IN, AND and OR.
func selects(condition sqlparser.Expr, row contract.Row) bool {
	switch c := condition.(type) {
	case *sqlparser.AndExpr:
		return selects(c.Left, row) && selects(c.Right, row)
	case *sqlparser.OrExpr:
		return selects(c.Left, row) || selects(c.Right, row)
	case *sqlparser.ComparisonExpr:
		name, isColumn := c.Left.(*sqlparser.ColName)
		if !isColumn || c.Operator != sqlparser.EqualOp && c.Operator != sqlparser.InOp {
			return false
		}
		values, isList := c.Right.(sqlparser.ValTuple)
		if !isList {
			values = sqlparser.ValTuple{c.Right}
		}
		i := columnOf(row, name)
		return i >= 0 && row.Values[i] != contract.Computed && row.Values[i] != contract.Null &&
			slices.ContainsFunc(values, func(value sqlparser.Expr) bool { return valueMySQL(value) == row.Values[i] })
	default:
		return false
	}
}

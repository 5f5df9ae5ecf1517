package sqlfacts

import (
	"cmp"
	"strconv"
	"strings"

	"vitess.io/vitess/go/vt/sqlparser"

	"lattice/judge/contract"
)

// applyMySQL reports whether the text is a statement of MySQL.
func (s *Schema) applyMySQL(text string) bool {
	parser, err := sqlparser.New(sqlparser.Options{})
	if err != nil {
		return false
	}
	parsed, err := parser.ParseStrictDDL(text)
	if ddl, ok := parsed.(sqlparser.DDLStatement); err != nil || ok && !ddl.IsFullyParsed() {
		return false
	}
	switch st := parsed.(type) {
	case *sqlparser.CreateTable:
		s.create(st.Table.Name.String(), st.IfNotExists).createMySQL(st)
	case *sqlparser.AlterTable:
		t := s.alter(st.Table.Name.String())
		for _, option := range st.AlterOptions {
			t.alterMySQL(option)
		}
	case *sqlparser.DropTable:
		for _, table := range st.FromTables {
			s.drop(table.Name.String())
		}
	case *sqlparser.RenameTable:
		for _, pair := range st.TablePairs {
			s.rename(pair.FromTable.Name.String(), pair.ToTable.Name.String())
		}
	case *sqlparser.Insert:
		s.insertMySQL(st)
	}
	return true
}

func (t *table) createMySQL(st *sqlparser.CreateTable) {
	if st.OptLike != nil {
		t.inherit(st.OptLike.LikeTable.Name.String())
		return
	}
	if t.Partial = t.Partial || st.Select != nil; st.TableSpec == nil {
		return
	}
	for _, column := range st.TableSpec.Columns {
		t.defineMySQL(column)
	}
	for _, index := range st.TableSpec.Indexes {
		t.indexMySQL(index)
	}
}

func (t *table) alterMySQL(option sqlparser.AlterOption) {
	switch o := option.(type) {
	case *sqlparser.AddColumns:
		for _, column := range o.Columns {
			t.defineMySQL(column)
		}
	case *sqlparser.ModifyColumn:
		t.defineMySQL(o.NewColDefinition)
	case *sqlparser.ChangeColumn:
		t.renameColumn(o.OldColumn.Name.String(), o.NewColDefinition.Name.String())
		t.defineMySQL(o.NewColDefinition)
	case *sqlparser.RenameColumn:
		t.renameColumn(o.OldName.Name.String(), o.NewName.Name.String())
	case *sqlparser.DropColumn:
		t.dropColumn(o.Name.Name.String())
	case *sqlparser.AddIndexDefinition:
		t.indexMySQL(o.IndexDefinition)
	case *sqlparser.DropKey:
		if o.Type == sqlparser.PrimaryKeyType {
			t.dropPrimaryKey()
		} else if o.Type != sqlparser.ForeignKeyType {
			t.dropKey(o.Name.String())
		}
	case *sqlparser.RenameTableName:
		t.schema.rename(t.Name, o.Table.Name.String())
	}
}

func (t *table) defineMySQL(definition *sqlparser.ColumnDefinition) {
	stated := definition.Type
	column := contract.Column{Name: definition.Name.String(), Type: strings.ToLower(stated.Type)}
	if stated.Length != nil {
		column.Length = *stated.Length
	}
	if stated.Scale != nil {
		column.Scale = *stated.Scale
	}
	if options := stated.Options; options != nil {
		if column.Nullable = options.Null; column.Nullable == nil && sqlparser.IsNull(options.Default) {
			column.Nullable = new(true)
		}
		switch options.KeyOpt {
		case sqlparser.ColKeyPrimary, sqlparser.ColKey:
			t.addKey(key{columns: []string{column.Name}, primary: true})
		case sqlparser.ColKeyUnique, sqlparser.ColKeyUniqueKey:
			t.addKey(key{columns: []string{column.Name}})
		}
	}
	t.define(column)
}

func (t *table) indexMySQL(index *sqlparser.IndexDefinition) {
	k := key{name: cmp.Or(index.Info.ConstraintName.String(), index.Info.Name.String()), primary: index.Info.Type == sqlparser.IndexTypePrimary}
	if k.primary {
		k.name = index.Info.ConstraintName.String()
	}
	for _, column := range index.Columns {
		k.columns = append(k.columns, column.Column.String())
	}
	if k.primary || index.Info.Type == sqlparser.IndexTypeUnique {
		t.addKey(k)
	}
}

func (s *Schema) insertMySQL(st *sqlparser.Insert) {
	var columns []string
	for _, column := range st.Columns {
		columns = append(columns, column.String())
	}
	tuples, _ := st.Rows.(sqlparser.Values)
	rows := make([][]string, len(tuples))
	for i, tuple := range tuples {
		for _, value := range tuple {
			rows[i] = append(rows[i], valueMySQL(value))
		}
	}
	s.insert(sqlparser.GetTableName(st.Table.Expr).String(), columns, rows)
}

func valueMySQL(expression sqlparser.Expr) string {
	switch e := expression.(type) {
	case *sqlparser.Literal:
		return e.Val
	case *sqlparser.NullVal:
		return contract.Null
	case sqlparser.BoolVal:
		return strconv.FormatBool(bool(e))
	case *sqlparser.IntroducerExpr:
		return valueMySQL(e.Expr)
	case *sqlparser.UnaryExpr:
		if literal, ok := e.Expr.(*sqlparser.Literal); ok && e.Operator == sqlparser.UMinusOp {
			return "-" + literal.Val
		}
	}
	return contract.Computed
}

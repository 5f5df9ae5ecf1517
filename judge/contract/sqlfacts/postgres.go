package sqlfacts

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/pganalyze/pg_query_go/v6/parser"

	"lattice/judge/contract"
)

// applyPostgres reports whether the text is a statement of Postgres.
func (s *Schema) applyPostgres(text string) bool {
	var tree struct{ Stmts []struct{ Stmt pgNode } }
	encoded, err := parser.ParseToJSON(text)
	if err != nil || json.Unmarshal([]byte(encoded), &tree) != nil || len(tree.Stmts) != 1 {
		return false
	}
	switch n := tree.Stmts[0].Stmt; {
	case n.CreateStmt != nil:
		t := s.create(n.CreateStmt.Relation.Relname, n.CreateStmt.IfNotExists)
		for _, element := range slices.Concat(n.CreateStmt.InhRelations, n.CreateStmt.TableElts) {
			t.addPostgres(element)
		}
	case n.CreateTableAsStmt != nil:
		s.create(n.CreateTableAsStmt.Into.Rel.Relname, false).Partial = true
	case n.AlterTableStmt != nil:
		for _, command := range n.AlterTableStmt.Cmds {
			s.alterPostgres(n.AlterTableStmt.Relation.Relname, command)
		}
	case n.RenameStmt != nil && n.RenameStmt.RenameType == "OBJECT_TABLE":
		s.rename(n.RenameStmt.Relation.Relname, n.RenameStmt.Newname)
	case n.RenameStmt != nil && n.RenameStmt.RenameType == "OBJECT_COLUMN":
		s.alter(n.RenameStmt.Relation.Relname).renameColumn(n.RenameStmt.Subname, n.RenameStmt.Newname)
	case n.DropStmt != nil:
		for _, object := range n.DropStmt.Objects {
			if name := unqualified(object.List.Items); n.DropStmt.RemoveType == "OBJECT_TABLE" {
				s.drop(name)
			} else {
				s.dropIndex(name)
			}
		}
	case n.IndexStmt != nil:
		s.alter(n.IndexStmt.Relation.Relname).addKey(key{name: n.IndexStmt.Idxname, columns: names(n.IndexStmt.IndexParams)})
	case n.InsertStmt != nil && n.InsertStmt.SelectStmt.SelectStmt != nil:
		var rows [][]string
		for _, tuple := range n.InsertStmt.SelectStmt.SelectStmt.ValuesLists {
			var values []string
			for _, item := range tuple.List.Items {
				values = append(values, item.value())
			}
			rows = append(rows, values)
		}
		s.insert(n.InsertStmt.Relation.Relname, names(n.InsertStmt.Cols), rows)
	}
	return true
}

// alterPostgres does not mention a table for OWNER TO, which dumps also say of views and sequences.
func (s *Schema) alterPostgres(name string, node pgNode) {
	switch command := node.AlterTableCmd; command.Subtype {
	case "AT_AddColumn":
		if t := s.alter(name); !command.MissingOK || t.index(command.Def.ColumnDef.Colname) < 0 {
			t.addPostgres(command.Def)
		}
	case "AT_AddConstraint":
		s.alter(name).addPostgres(command.Def)
	case "AT_DropColumn":
		s.alter(name).dropColumn(command.Name)
	case "AT_DropConstraint":
		s.alter(name).dropKey(command.Name)
	case "AT_AlterColumnType":
		command.Def.ColumnDef.setType(s.alter(name).column(command.Name))
	case "AT_SetNotNull", "AT_DropNotNull":
		s.alter(name).column(command.Name).Nullable = new(command.Subtype == "AT_DropNotNull")
	}
}

// addPostgres adds a column, a constraint or a parent's columns.
func (t *table) addPostgres(n pgNode) {
	switch {
	case n.ColumnDef != nil:
		column := contract.Column{Name: n.ColumnDef.Colname}
		if n.ColumnDef.setType(&column); strings.Contains(column.Type, "serial") {
			column.Nullable = new(false)
		}
		for _, node := range n.ColumnDef.Constraints {
			switch c := node.Constraint; c.Contype {
			case "CONSTR_NULL", "CONSTR_NOTNULL", "CONSTR_IDENTITY":
				column.Nullable = new(c.Contype == "CONSTR_NULL")
			default:
				t.constrain(c, []string{column.Name})
			}
		}
		t.define(column)
	case n.Constraint != nil:
		t.constrain(n.Constraint, names(n.Constraint.Keys))
	case n.TableLikeClause != nil:
		t.inherit(n.TableLikeClause.Relation.Relname)
	case n.RangeVar.Relname != "":
		t.inherit(n.RangeVar.Relname)
	}
}

func (t *table) constrain(c *pgConstraint, columns []string) {
	if i := slices.IndexFunc(t.keys, func(k key) bool { return c.Indexname != "" && k.name == c.Indexname }); i >= 0 {
		columns = t.keys[i].columns
	}
	if c.Contype == "CONSTR_PRIMARY" || c.Contype == "CONSTR_UNIQUE" {
		t.addKey(key{name: c.Conname, columns: columns, primary: c.Contype == "CONSTR_PRIMARY"})
	}
}

// usualNames undoes the parser's renaming of the standard types.
var usualNames = map[string]string{
	"int2": "smallint", "int4": "integer", "int8": "bigint", "float4": "real", "float8": "double precision", "bpchar": "char", "bool": "boolean",
}

func (c *pgColumn) setType(column *contract.Column) {
	name := strings.ToLower(unqualified(c.TypeName.Names))
	column.Type, column.Length, column.Scale = cmp.Or(usualNames[name], name), 0, 0
	if len(c.TypeName.ArrayBounds) > 0 {
		column.Type += "[]"
	}
	for i, size := range []*int{&column.Length, &column.Scale} {
		if i < len(c.TypeName.Typmods) {
			*size, _ = strconv.Atoi(c.TypeName.Typmods[i].value())
		}
	}
}

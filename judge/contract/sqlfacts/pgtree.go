package sqlfacts

import (
	"strconv"

	"lattice/judge/contract"
)

// These types are the part of libpg_query's JSON that is read. Its protobuf
// form would add to the start-up time of every command.

// pgNode has one field set.
type pgNode struct {
	CreateStmt *struct {
		Relation                pgRelation
		TableElts, InhRelations []pgNode
		IfNotExists             bool `json:"if_not_exists"`
	}
	CreateTableAsStmt *struct{ Into struct{ Rel pgRelation } }
	AlterTableStmt    *struct {
		Relation pgRelation
		Cmds     []pgNode
	}
	AlterTableCmd *struct {
		Subtype, Name string
		Def           pgNode
		MissingOK     bool `json:"missing_ok"`
	}
	RenameStmt *struct {
		RenameType, Subname, Newname string
		Relation                     pgRelation
	}
	DropStmt *struct {
		RemoveType string
		Objects    []pgNode
	}
	IndexStmt *struct {
		Idxname     string
		Relation    pgRelation
		IndexParams []pgNode
	}
	InsertStmt *struct {
		Relation   pgRelation
		Cols       []pgNode
		SelectStmt pgNode
	}
	SelectStmt      *struct{ ValuesLists []pgNode }
	TableLikeClause *struct{ Relation pgRelation }
	TypeCast        *struct{ Arg pgNode }
	ColumnDef       *pgColumn
	Constraint      *pgConstraint
	Constant        *pgConstant `json:"A_Const"`
	RangeVar        pgRelation
	List            struct{ Items []pgNode }
	String          struct{ Sval string }
	IndexElem       struct{ Name string }
	ResTarget       struct{ Name string }
}

type pgRelation struct{ Relname string }

type pgColumn struct {
	Colname     string
	TypeName    struct{ Names, Typmods, ArrayBounds []pgNode }
	Constraints []pgNode
}

type pgConstraint struct {
	Contype, Conname, Indexname string
	Keys                        []pgNode
}

type pgConstant struct {
	Ival    *struct{ Ival int }
	Fval    *struct{ Fval string }
	Sval    *struct{ Sval string }
	Boolval *struct{ Boolval bool }
}

func (n pgNode) value() string {
	switch c := n.Constant; {
	case n.TypeCast != nil:
		return n.TypeCast.Arg.value()
	case c == nil:
		return contract.Computed
	case c.Ival != nil:
		return strconv.Itoa(c.Ival.Ival)
	case c.Fval != nil:
		return c.Fval.Fval
	case c.Sval != nil:
		return c.Sval.Sval
	case c.Boolval != nil:
		return strconv.FormatBool(c.Boolval.Boolval)
	default:
		return contract.Null
	}
}

// names lists identifiers, index columns or the columns of an INSERT.
func names(nodes []pgNode) []string {
	var list []string
	for _, n := range nodes {
		list = append(list, n.String.Sval+n.IndexElem.Name+n.ResTarget.Name)
	}
	return list
}

// unqualified drops the schema from a dotted name.
func unqualified(parts []pgNode) string {
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1].String.Sval
}

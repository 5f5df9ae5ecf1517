package compare

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

// tableKey leaves out the schema, which is often a matter of configuration.
func tableKey(name string) string { return strings.ToLower(name[strings.LastIndex(name, ".")+1:]) }

func (c *Code) checkTable(promise contract.Term) Result {
	name := tableKey(promise.Table)
	tables := c.tables[name]
	if len(tables) == 0 {
		return c.absent(contract.Tables, name)
	}
	unread := c.absentUnless(func(gap contract.Gap) bool { return gap.Kind == contract.Tables && tableKey(gap.Prefix) == name })
	result := weigh(promise, tables)
	// A statement that could not be read may have changed anything in the table.
	if unread.State == Unknown && (promise.Part == contract.OfTable || !result.State.Holds()) {
		return unread
	}
	return result
}

// weigh lets SQL say what the database holds. A model may leave out columns
// and constraints, but may not give a column another type.
func weigh(promise contract.Term, tables []contract.Table) Result {
	var sql, model *Result
	for _, table := range tables {
		best, result := &model, checkIn(table, promise)
		if table.Source == contract.SQL {
			best = &sql
		}
		if *best == nil || result.State > (*best).State {
			*best = &result
		}
	}
	switch {
	case sql == nil:
		return *model
	case model == nil:
		return *sql
	case sql.State == Unknown && model.State != Missing, sql.State == Unstated:
		return *model
	case sql.State == Missing && model.State == Kept:
		return Result{State: Unknown, Gap: contract.Gap{Kind: contract.Tables, Reason: "a model has it, and the SQL that creates the table does not", Place: model.Found.Place}}
	case sql.State == Kept && model.State == Differs && model.Found.Column.Type != "" && typesDiffer(promise.Column, model.Found.Column, false):
		return *model
	default:
		return *sql
	}
}

func checkIn(table contract.Table, promise contract.Term) Result {
	found := contract.Term{Part: promise.Part, Table: table.Name, Place: table.Place}
	exact := table.Source == contract.SQL
	isKey := func(key []string) bool { return contract.KeyID(key) == contract.KeyID(promise.Key) }
	state := Kept
	switch promise.Part {
	case contract.OfColumn:
		i := slices.IndexFunc(table.Columns, func(c contract.Column) bool { return strings.EqualFold(c.Name, promise.Column.Name) })
		if i < 0 && table.Partial {
			return Result{State: Unknown, Gap: unseenPart(table)}
		}
		if i < 0 {
			return Result{State: Missing, Found: contract.Term{Part: contract.OfTable, Table: table.Name, Place: table.Place}}
		}
		found.Column, found.Place = table.Columns[i], table.Columns[i].Place
		if columnsDiffer(promise.Column, found.Column, exact) {
			state = Differs
		}
	case contract.OfPrimaryKey:
		if found.Key = table.PrimaryKey; len(found.Key) > 0 && !isKey(found.Key) {
			state = Differs
		} else if len(found.Key) == 0 {
			return lacksKey(table, exact)
		}
	case contract.OfUniqueKey:
		if found.Key = promise.Key; !isKey(table.PrimaryKey) && !slices.ContainsFunc(table.Unique, isKey) {
			return lacksKey(table, exact)
		}
	}
	return Result{State: state, Found: found}
}

func unseenPart(table contract.Table) contract.Gap {
	return contract.Gap{Kind: contract.Tables, Reason: "some columns of " + table.Name + " are defined where they cannot be read", Place: table.Place}
}

func lacksKey(table contract.Table, exact bool) Result {
	result := Result{State: Unstated, Found: contract.Term{Part: contract.OfTable, Table: table.Name, Place: table.Place}}
	if table.Partial {
		result.Gap = unseenPart(table)
	} else if exact {
		result.State = Missing
	}
	return result
}

func (c *Code) checkGone(promise contract.Term) Result {
	if promise.Kind() != contract.Tables {
		return Result{State: Kept}
	}
	promise.Gone = false
	for _, table := range c.tables[tableKey(promise.Table)] {
		if result := checkIn(table, promise); result.State == Kept {
			return Result{State: Differs, Found: result.Found}
		}
	}
	return Result{State: Kept}
}

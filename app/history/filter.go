package history

import (
	"strconv"
	"strings"
	"time"
)

// Filter selects runs. Its zero value selects none.
type Filter struct {
	// Repositories are the ids of those that the viewer may read and wants to see.
	Repositories []int64
	// Runs that ended from From and before To count. A zero time is no bound.
	From, To time.Time
	// Author and Agent match exactly, unless they are empty.
	Author, Agent string
}

// Page asks for part of a list.
type Page struct {
	// After is the Next of the page before, or empty for the first.
	After string
	// Size defaults to 50.
	Size int
}

func (p Page) size() int {
	if p.Size <= 0 {
		return 50
	}
	return p.Size
}

// conditions builds a WHERE clause and its arguments.
type conditions struct {
	clauses []string
	args    []any
}

// add takes a clause with one ? for each argument.
func (c *conditions) add(clause string, args ...any) {
	for _, arg := range args {
		c.args = append(c.args, arg)
		clause = strings.Replace(clause, "?", "$"+strconv.Itoa(len(c.args)), 1)
	}
	c.clauses = append(c.clauses, clause)
}

func (c *conditions) String() string { return strings.Join(c.clauses, " AND ") }

// among spells the ids out, since a set can be larger than a statement has parameters.
func among(column string, ids []int64) string {
	if len(ids) == 0 {
		return "1 = 0"
	}
	list := make([]string, len(ids))
	for i, id := range ids {
		list[i] = strconv.FormatInt(id, 10)
	}
	// The sum keeps the planner from looking each id up in an index that would give the wrong order.
	return column + " + 0 IN (" + strings.Join(list, ",") + ")"
}

func (f Filter) whose(repositoryColumn string) *conditions {
	where := &conditions{}
	if f.Author != "" {
		where.add("author = ?", f.Author)
	}
	if f.Agent != "" {
		where.add("agent = ?", f.Agent)
	}
	where.add(among(repositoryColumn, f.Repositories))
	return where
}

func (f Filter) during(where *conditions, column string) *conditions {
	if !f.From.IsZero() {
		where.add(column+" >= ?", f.From.UnixMicro())
	}
	if !f.To.IsZero() {
		where.add(column+" < ?", f.To.UnixMicro())
	}
	return where
}

func (f Filter) runs() *conditions { return f.during(f.whose("repository"), "ended_at") }

// days selects from a daily table every day that the filter touches.
func (f Filter) days() *conditions {
	where := f.whose("repository")
	if !f.From.IsZero() {
		where.add("day >= ?", dayOf(f.From))
	}
	if !f.To.IsZero() {
		where.add("day <= ?", dayOf(f.To.Add(-time.Nanosecond)))
	}
	return where
}

const secondsPerDay = 24 * 60 * 60

func dayOf(t time.Time) int64 { return t.Truncate(secondsPerDay*time.Second).Unix() / secondsPerDay }

func startOf(day int64) time.Time { return time.Unix(day*secondsPerDay, 0).UTC() }

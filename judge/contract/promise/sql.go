package promise

import (
	"slices"
	"strings"

	"lattice/judge/contract/sqlfacts"
	"lattice/judge/lazy"
)

var sqlLanguages = strings.Fields("sql mysql mariadb postgres postgresql pgsql psql plpgsql sqlite ddl")

func (s *Set) readSQL(lines []line) {
	schema := sqlfacts.Schema{Outline: true}
	for _, l := range lines {
		if l.isSQL() && !l.setting.retired && (!l.setting.aside || l.setting.checks && isSchema(l.block.Text)) {
			// A design shows many an INSERT that is only a query at work.
			schema.SkipRows = l.file != s.Spec.Path && !l.setting.seeds && !saysSeeds().MatchString(l.block.Text)
			schema.Apply(forward(l.block.Text), l.place())
		}
	}
	facts := schema.Facts()
	s.Tables, s.Seeds, s.Gaps = facts.Tables, facts.Seeds, append(s.Gaps, facts.Gaps...)
	s.Gone = append(s.Gone, schema.Gone()...)
}

func (l line) isSQL() bool {
	if l.block == nil || !isPlain(l.block.Language) {
		return l.block != nil && slices.Contains(sqlLanguages, l.block.Language)
	}
	start := strings.ToUpper(strings.TrimSpace(l.block.Text))
	return strings.Contains(start, "CREATE TABLE ") || strings.HasPrefix(start, "ALTER TABLE ") || strings.HasPrefix(start, "INSERT INTO ")
}

func isPlain(language string) bool {
	return language == "" || language == "text" || language == "txt" || language == "plaintext"
}

func isSchema(sql string) bool {
	sql = strings.ToUpper(sql)
	return (strings.Contains(sql, "CREATE TABLE") || strings.Contains(sql, "ALTER TABLE")) && !strings.Contains(sql, "INSERT ")
}

var (
	// undoing and doing are the labels and comments that name the two halves of a migration.
	undoing = lazy.Regexp(`(?i)[._]down\.sql\b|\((down|rollback)\)|^[^\pL]*(rollback|down|downgrade|回滚)( (file|migration|sql|script))?( \(.*\))?[^\pL]*$`)
	doing   = lazy.Regexp(`(?i)[._]up\.sql\b|\(up\)|^[^\pL]*up(grade)?\b`)
)

func namesUndoing(text string) bool { return undoing().MatchString(text) && !doing().MatchString(text) }

// forward blanks what undoes a migration, which a spec marks more freely than any tool allows.
func forward(sql string) string {
	var out strings.Builder
	down := false
	for text := range strings.Lines(sqlfacts.Up(sql)) {
		if comment := strings.TrimSpace(text); strings.HasPrefix(comment, "--") {
			down = namesUndoing(comment) || down && !doing().MatchString(comment)
		}
		if down {
			text = "\n"
		}
		out.WriteString(text)
	}
	return out.String()
}

package provided

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lattice/judge/contract"
	"lattice/judge/contract/sqlfacts"
	"lattice/judge/lang"
)

var (
	migrationFolders = strings.Fields("migrations migration migrate migrates changelog flyway")
	dialects         = strings.Fields("mysql mariadb postgres postgresql pg pgsql sqlite sqlite3 h2 hsqldb mssql sqlserver oracle cockroach clickhouse")
	// These folders hold SQL that tells of a database, or undoes one, and does not build it.
	asideFolders = strings.Fields("docs doc examples example specs down rollback revert verify queries query")
)

// readDatabase applies each series of migrations in order. Plain schema files
// count for the tables that no series creates.
func readDatabase(src lang.Source, withRows bool) contract.Facts {
	series := map[string][]string{}
	for _, file := range src.Paths() {
		if isSQL(file) && isOwn(file) && !isUndo(file) && !isFixture(file) && !lang.Under(file, asideFolders...) {
			series[seriesOf(file)] = append(series[seriesOf(file)], file)
		}
	}
	plain := map[string][]string{}
	for _, file := range series[""] {
		plain[dialectOf(file)] = append(plain[dialectOf(file)], file)
	}
	delete(series, "")

	var all contract.Facts
	migrated := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(series)) {
		files := inOrder(series[name])
		schema := apply(src, withRows, files)
		// Migrations that only alter a table start from the schema files.
		if start := plain[dialectOf(files[0])]; len(start) > 0 && slices.ContainsFunc(schema.Facts().Tables, func(t contract.Table) bool { return t.Partial }) {
			schema = apply(src, withRows, slices.Concat(inOrder(start), files))
		}
		facts := schema.Facts()
		for _, term := range append(facts.Terms(), schema.Gone()...) {
			migrated[strings.ToLower(term.Table)] = migrated[strings.ToLower(term.Table)] || term.Part == contract.OfTable
		}
		add(&all, facts)
	}
	for _, dialect := range slices.Sorted(maps.Keys(plain)) {
		facts := apply(src, withRows, inOrder(plain[dialect])).Facts()
		facts.Tables = slices.DeleteFunc(facts.Tables, func(t contract.Table) bool { return migrated[strings.ToLower(t.Name)] })
		facts.Gaps = slices.DeleteFunc(facts.Gaps, func(g contract.Gap) bool { return g.Kind == contract.Tables && migrated[strings.ToLower(g.Prefix)] })
		add(&all, facts)
	}
	return all
}

func add(all *contract.Facts, more contract.Facts) {
	all.Tables, all.Seeds, all.Gaps = append(all.Tables, more.Tables...), append(all.Seeds, more.Seeds...), append(all.Gaps, more.Gaps...)
}

func apply(src lang.Source, withRows bool, files []string) *sqlfacts.Schema {
	schema := &sqlfacts.Schema{SkipRows: !withRows}
	for _, file := range files {
		if text, err := readText(src, file); err != nil {
			schema.Skip(file, err)
		} else {
			schema.Apply(sqlfacts.Up(text), contract.Place{File: file, Line: 1})
		}
	}
	return schema
}

func readText(src lang.Source, file string) (string, error) {
	content, err := src.Read(file)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	return text, err
}

func isSQL(file string) bool {
	return slices.Contains([]string{".sql", ".ddl"}, strings.ToLower(path.Ext(file)))
}

// words splits a path at everything but letters and digits.
func words(file string) []string {
	return strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return (r < 'a' || r > 'z') && !isDigit(r) })
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// isUndo knows 1_x.down.sql, down.sql, 1_x.rollback.sql and Flyway's U1__x.sql.
func isUndo(file string) bool {
	name := path.Base(file)
	parts := words(name)
	if strings.Contains(name, "__") {
		return name[0] == 'U' && isDigit(rune(name[1]))
	}
	return slices.Contains([]string{"down", "rollback", "undo", "revert"}, parts[max(0, len(parts)-2)])
}

// seriesOf names the series of migrations that a file is in, if it is in one.
func seriesOf(file string) string {
	folders := strings.Split(path.Dir(file), "/")
	if i := slices.IndexFunc(folders, func(folder string) bool { return slices.Contains(migrationFolders, strings.ToLower(folder)) }); i >= 0 {
		return path.Join(folders[:i+1]...) + " " + dialectOf(file)
	}
	if isDigit(rune(strings.TrimPrefix(path.Base(file), "V")[0])) {
		return path.Dir(file) + " " + dialectOf(file)
	}
	return ""
}

// dialectOf keeps apart the copies of a schema for different databases.
func dialectOf(file string) string {
	marks := strings.Split(strings.ToLower(path.Dir(file)), "/")
	// In a migration's name, a word counts only as an extension: 3_add_pg_index.sql is for all.
	if name := strings.ToLower(path.Base(file)); strings.ContainsFunc(strings.TrimSuffix(name, "sqlite3.sql"), isDigit) {
		marks = append(marks, strings.Split(name, ".")[1:]...)
	} else {
		marks = append(marks, words(name)...)
	}
	if i := slices.IndexFunc(marks, func(mark string) bool { return slices.Contains(dialects, mark) }); i >= 0 {
		return marks[i]
	}
	return ""
}

// inOrder sorts by version, so that 10 follows 9 and 1.1 follows 1. Of the
// files with none, schemas come first and Flyway's repeatable scripts last.
func inOrder(files []string) []string {
	stage := func(file string) int {
		name := path.Base(file)
		switch {
		case strings.HasPrefix(name, "R__"):
			return 3
		case version(file) != nil:
			return 2
		case slices.ContainsFunc(words(name), func(word string) bool {
			return slices.Contains([]string{"schema", "init", "structure", "create", "tables", "ddl"}, word)
		}):
			return 0
		default:
			return 1
		}
	}
	return slices.SortedStableFunc(slices.Values(files), func(a, b string) int {
		return cmp.Or(cmp.Compare(stage(a), stage(b)), slices.CompareFunc(version(a), version(b), func(x, y string) int {
			return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
		}))
	})
}

// version is the numbers that open the names of a file and its folders, as in
// 0.26/03_a.sql and Prisma's 2026_a/migration.sql. Flyway ignores the folders.
func version(file string) []string {
	if name := path.Base(file); strings.HasPrefix(name, "V") && strings.Contains(name, "__") {
		file = name
	}
	var numbers []string
	for name := range strings.SplitSeq(file, "/") {
		name, _, _ = strings.Cut(strings.TrimLeft(name, "Vv"), "__")
		for _, word := range words(name) {
			if strings.TrimFunc(word, isDigit) != "" {
				break
			}
			numbers = append(numbers, strings.TrimLeft(word, "0"))
		}
		// This sorts before any number, so that 1/9.sql comes before 1.1/1.sql.
		if len(numbers) > 0 {
			numbers = append(numbers, "")
		}
	}
	return numbers
}

package tests

import (
	"errors"
	"path"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/term"
	"lattice/judge/lazy"
	"lattice/judge/workspace"
)

var (
	goldenName = lazy.Regexp(`\.(golden|snap|snapshot|ambr|approved|expected|verified)(\.[a-z]+)?$`)
	// housekeeping is what lies among test data and that no test compares.
	housekeeping = lazy.Regexp(`(?i)^\.|^(readme|license|dockerfile|makefile|requirements|tsconfig|package|docker-compose|deno|bun)\b|^go\.(mod|sum)$|\.lock$`)
	// inert matches the lines of any language that check nothing: comments, imports and brackets.
	inert    = lazy.Regexp(`^(//|/\*|\*|#( |$)|--|(import|using|use|require|package|#include) )|^[\W_]*$|^end$`)
	skipMark = lazy.Regexp(`(?i)@(disabled|ignore)\b|#\[ignore|\[ignore\b|\bskip\s*=|^(skip|pending|xit|xdescribe|xcontext)\b|markTestSkipped|GTEST_SKIP|DISABLED_|XCTSkip|assume(True|False)\(|^(return|exit)( 0)?;?$`)
)

func isGolden(file string) bool {
	name := path.Base(file)
	switch {
	case lang.Under(file, "vendor", "node_modules", "third_party") || housekeeping().MatchString(name):
		return false
	case goldenName().MatchString(name) || lang.Under(file, "testdata", "__snapshots__", "__fixtures__", "golden", "goldens"):
		return true
	case lang.InTestFolder(file) && lang.Under(file, "fixtures", "snapshots", "expected", "data"):
		return path.Ext(name) != ".py"
	}
	return lang.InTestFolder(file) && term.Among(path.Ext(name), ".json .txt .csv .xml .html .out .yaml .yml")
}

// textFile is a changed file that is compared line by line.
type textFile struct {
	change.File
	before, after []string
	// whole is true when a side could not be read, so that any change counts.
	whole bool
}

func readLines(src *workspace.Tree, file string) ([]string, error) {
	if src.ID(file) == "" {
		return nil, nil
	}
	content, err := src.Read(file)
	var lines []string
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		// A list's last element gains a comma when another follows it.
		if line = strings.TrimRight(line, ", \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines, err
}

// compareLines checks golden files, and the test files that have no syntax tree.
func compareLines(c *change.Change, unreadable map[string]string, retired []*suite.Case) ([]loss, error) {
	var files []textFile
	added := map[string]int{}
	for _, file := range c.Files {
		if unreadable[file.OldPath] == "" && !isGolden(file.OldPath) && (catalog.Parses(file.Path) || !holdsTests(c.Head, file.Path)) {
			continue
		}
		before, baseErr := readLines(c.MergeBase, file.OldPath)
		after, headErr := readLines(c.Head, file.Path)
		err := errors.Join(baseErr, headErr)
		if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
			return nil, err
		}
		files = append(files, textFile{file, before, after, err != nil || file.Binary})
		for _, line := range surplus(after, before) {
			added[line]++
		}
	}
	var losses []loss
	for _, file := range files {
		old := c.MergeBase.ID(file.OldPath)
		if old == "" || old == c.Head.ID(file.Path) && holdsTests(c.Head, file.Path) == holdsTests(c.MergeBase, file.OldPath) && isGolden(file.Path) == isGolden(file.OldPath) {
			continue
		}
		l := loss{kind: golden, Place: evidence.Place{File: file.Path}, content: c.Head.ID(file.Path)}
		removed, fresh := dropped(file.before, file.after), surplus(file.after, file.before)
		if why := unreadable[file.OldPath]; why != "" {
			l.kind, removed = unread, notMoved(slices.DeleteFunc(surplus(file.before, file.after), inert().MatchString), added)
			if len(removed) == 0 {
				fresh = slices.DeleteFunc(fresh, func(line string) bool { return !skipMark().MatchString(line) })
				file.whole = file.whole || len(fresh) > 0 || c.Head.ID(file.Path) != "" && !holdsTests(c.Head, file.Path)
			}
			fresh = append(fresh, "("+why+")")
		} else if len(fresh) == 0 && servedOnly(file.OldPath, retired) {
			continue
		} else if path.Ext(file.Path) == ".snap" && len(removed) > 0 {
			// Snapshots are sorted by their tests' names, and follow those tests.
			isName := func(line string) bool { return strings.HasPrefix(line, "exports[") && strings.HasSuffix(line, "= `") }
			removed = notMoved(slices.DeleteFunc(surplus(file.before, file.after), isName), added)
		}
		if len(removed) > 0 || file.whole {
			l.before, l.after = strings.Join(removed, "\n"), strings.Join(fresh, "\n")
			if file.Binary {
				l.before, l.after = "its content", "other content"
			}
			losses = append(losses, l)
		}
	}
	return losses, nil
}

// surplus lists the lines that one side has more often than the other, apart from indentation.
func surplus(lines, others []string) []string {
	counts := map[string]int{}
	for _, line := range others {
		counts[strings.TrimSpace(line)]++
	}
	trimmed := make([]string, len(lines))
	for i, line := range lines {
		trimmed[i] = strings.TrimSpace(line)
	}
	return notMoved(trimmed, counts)
}

// notMoved lists the lines that are not among those counted, using each count once.
func notMoved(lines []string, counts map[string]int) []string {
	return slices.DeleteFunc(lines, func(line string) bool {
		counts[line]--
		return counts[line] >= 0
	})
}

// dropped is empty when a file still has all its lines, in their order.
func dropped(before, after []string) []string {
	rest := before
	for _, line := range after {
		if len(rest) > 0 && rest[0] == line {
			rest = rest[1:]
		}
	}
	if removed := surplus(before, after); len(removed) > 0 || len(rest) == 0 {
		return removed
	}
	return rest[:1]
}

// servedOnly reports whether a golden file goes by the name of a test that was free to go, or is named in one.
func servedOnly(file string, retired []*suite.Case) bool {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return slices.ContainsFunc(retired, func(c *suite.Case) bool {
		named := strings.HasPrefix(path.Base(file), path.Base(c.File)) || slices.Contains(c.Names, stem)
		seen := map[*term.Term]bool{}
		for _, check := range c.Checks {
			for _, claim := range check.Claims {
				claim.Walk(seen, func(t *term.Term) { named = named || t.Plain() == stem || path.Base(t.Plain()) == path.Base(file) })
			}
		}
		return named
	})
}

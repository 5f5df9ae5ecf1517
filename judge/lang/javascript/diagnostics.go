package javascript

import (
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

var (
	compilerMessage = lazy.Regexp(`^(\S.*)\((\d+),\d+\): (error .+)`)
	prettyMessage   = lazy.Regexp(`^(\S.*):(\d+):\d+ - (error .+)`)
	// lintRow is a row of ESLint's table, which stands below its file's path.
	lintRow = lazy.Regexp(`^\s+(\d+):\d+\s+((?:error|warning)\s.+)`)
	// origin is the place that node prints above an uncaught error's source line.
	origin     = lazy.Regexp(`^((?:file://)?/.+):(\d+)$`)
	thrown     = lazy.Regexp(`^\w*(?:Error|Exception)\b.*`)
	stackFrame = lazy.Regexp(`^\s+at (?:.*? \(|async )?((?:file://)?/.+):(\d+):\d+\)?(?: \{)?$`)
	importer   = lazy.Regexp(` imported from (/.+)$`)
)

func diagnostics(lines []string, files *lang.Locator) []lang.Diagnostic {
	found := append(files.Match(compilerMessage(), lines), files.Match(prettyMessage(), lines)...)
	heading := ""
	for _, line := range lines {
		if match := lintRow().FindStringSubmatch(line); match != nil {
			found = append(found, files.At(heading, match[1], strings.Join(strings.Fields(match[2]), " ")))
		} else if line != "" && line[0] != ' ' {
			heading = line
		}
	}
	return append(found, uncaught(lines, files)...)
}

// uncaught places each error that node printed at its origin, or else at its
// innermost frame in the commit.
func uncaught(lines []string, files *lang.Locator) []lang.Diagnostic {
	var found []lang.Diagnostic
	var pending lang.Diagnostic
	for _, line := range lines {
		if match := origin().FindStringSubmatch(line); match != nil {
			pending = files.At(match[1], match[2], "")
		} else if thrown().MatchString(line) {
			pending.Message = line
			if match := importer().FindStringSubmatch(line); match != nil {
				pending = files.At(match[1], "1", line)
			}
		} else if match := stackFrame().FindStringSubmatch(line); match != nil && pending.Message != "" {
			pending = files.At(match[1], match[2], pending.Message)
		}
		if pending.File != "" && pending.Message != "" {
			found, pending = append(found, pending), lang.Diagnostic{}
		}
	}
	return found
}

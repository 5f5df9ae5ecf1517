package javascript

import (
	"regexp"
	"strings"

	"lattice/judge/lang"
)

var (
	compilerMessage = regexp.MustCompile(`^(\S.*)\((\d+),\d+\): (error .+)`)
	prettyMessage   = regexp.MustCompile(`^(\S.*):(\d+):\d+ - (error .+)`)
	// lintRow is a row of ESLint's table, which stands below its file's path.
	lintRow = regexp.MustCompile(`^\s+(\d+):\d+\s+((?:error|warning)\s.+)`)
	// origin is the place that node prints above an uncaught error's source line.
	origin     = regexp.MustCompile(`^((?:file://)?/.+):(\d+)$`)
	thrown     = regexp.MustCompile(`^\w*(?:Error|Exception)\b.*`)
	stackFrame = regexp.MustCompile(`^\s+at (?:.*? \(|async )?((?:file://)?/.+):(\d+):\d+\)?(?: \{)?$`)
	importer   = regexp.MustCompile(` imported from (/.+)$`)
)

func diagnostics(lines []string, files *lang.Locator) []lang.Diagnostic {
	found := append(files.Match(compilerMessage, lines), files.Match(prettyMessage, lines)...)
	heading := ""
	for _, line := range lines {
		if match := lintRow.FindStringSubmatch(line); match != nil {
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
		if match := origin.FindStringSubmatch(line); match != nil {
			pending = files.At(match[1], match[2], "")
		} else if thrown.MatchString(line) {
			pending.Message = line
			if match := importer.FindStringSubmatch(line); match != nil {
				pending = files.At(match[1], "1", line)
			}
		} else if match := stackFrame.FindStringSubmatch(line); match != nil && pending.Message != "" {
			pending = files.At(match[1], match[2], pending.Message)
		}
		if pending.File != "" && pending.Message != "" {
			found, pending = append(found, pending), lang.Diagnostic{}
		}
	}
	return found
}

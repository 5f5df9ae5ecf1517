package golang

import (
	"cmp"
	"go/token"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

var (
	logEntry     = lazy.Regexp(`^ {4}(\S[^:]*\.go):(\d+): ?(.*)`)
	stackFrame   = lazy.Regexp(`(?m)^\s+(\S.*\.go):(\d+)(?: \+0x\w+)?$`)
	buildMessage = lazy.Regexp(`(?m)^(?:vet: )?([^\s:][^:\n]*):(\d+)(?::\d+)?: (.+)`)
)

// problem says why a test failed or was skipped.
func (r *report) problem(test testRecord) lang.Diagnostic {
	if test.Status != lang.Failed && test.Status != lang.Skipped {
		return lang.Diagnostic{}
	}
	entries := r.entries(test.Output)
	if test.Status == lang.Skipped {
		if len(entries) == 0 {
			return lang.Diagnostic{}
		}
		return entries[len(entries)-1]
	}
	if i := slices.IndexFunc(entries, func(entry lang.Diagnostic) bool { return !r.onlyLogs(entry) }); i >= 0 {
		return entries[i]
	}
	if r.Crash != "" {
		function, _, _ := strings.Cut(test.Name, "/")
		return r.crash(function)
	}
	if _, race, found := strings.Cut(test.Output, "WARNING: DATA RACE"); found {
		return r.firstFrame(race, "data race")
	}
	if len(entries) > 0 {
		return entries[len(entries)-1]
	}
	return lang.Diagnostic{Message: cmp.Or(strings.TrimSpace(test.Output), "the test failed without a message")}
}

// entries splits a test's output into what t.Log, t.Error and their like wrote.
func (r *report) entries(output string) []lang.Diagnostic {
	var entries []lang.Diagnostic
	open, inTrace := false, false
	for line := range strings.Lines(output) {
		if match := logEntry().FindStringSubmatch(line); match != nil {
			// go prints only the file's name, unless it is given -fullpath.
			file := match[1]
			if local := path.Join(r.Folder, file); r.run.Source.ID(local) != "" {
				file = local
			}
			if open = match[1] != "testing.go"; open {
				entries = append(entries, r.run.Files.At(file, match[2], match[3]))
			}
			continue
		}
		if open = open && strings.HasPrefix(line, "        "); !open {
			continue
		}
		// testify lays its message out in labelled rows, of which two repeat what is known.
		text := strings.TrimLeft(line, " ")
		if label, rest, found := strings.Cut(strings.TrimPrefix(text, "\t"), "\t"); found && text[0] == '\t' {
			if label = strings.TrimSpace(label); label != "" {
				inTrace = label == "Error Trace:" || label == "Test:"
			}
			if text = rest; inTrace {
				continue
			}
		}
		entries[len(entries)-1].Message += "\n" + text
	}
	return entries
}

// onlyLogs reports whether an entry comes from a call of Log, since go prints
// a log and an error alike.
func (r *report) onlyLogs(entry lang.Diagnostic) bool {
	if entry.File == "" {
		return false
	}
	if r.lines[entry.File] == nil {
		content, _ := r.run.Source.Read(entry.File) // Without it, the entry counts as an error.
		r.lines[entry.File] = strings.Split(string(content), "\n")
	}
	lines := r.lines[entry.File]
	logs, fails := false, false
	if entry.Line >= 1 && entry.Line <= len(lines) {
		scan([]byte(lines[entry.Line-1]), func(kind token.Token, name string) {
			logs = logs || kind == token.IDENT && (name == "Log" || name == "Logf")
			fails = fails || kind == token.IDENT && (strings.HasPrefix(name, "Fatal") || name == "Errorf")
		})
	}
	return logs && !fails
}

// crash places a panic or time-out in the goroutine of a test function.
func (r *report) crash(function string) lang.Diagnostic {
	message, _, _ := strings.Cut(r.Crash, "\n")
	message, _, _ = strings.Cut(message, " [recovered")
	for goroutine := range strings.SplitSeq(r.Crash, "\n\n") {
		waits := strings.Contains(goroutine, "\ntesting.(*T).Run(")
		if !waits && (strings.Contains(goroutine, "."+function+"(") || strings.Contains(goroutine, "."+function+".")) {
			return r.firstFrame(goroutine, message)
		}
	}
	return r.firstFrame(r.Crash, message)
}

func (r *report) firstFrame(stack, message string) lang.Diagnostic {
	for _, frame := range stackFrame().FindAllStringSubmatch(stack, -1) {
		if problem := r.run.Files.At(frame[1], frame[2], message); problem.File != "" {
			return problem
		}
	}
	return lang.Diagnostic{Message: message}
}

// breakage says why a package failed outside its tests.
func (r *report) breakage() lang.Diagnostic {
	if match := buildMessage().FindStringSubmatch(r.BuildOutput); match != nil {
		file := match[1]
		if !path.IsAbs(file) {
			file = path.Join(r.Here, file)
		}
		return r.run.Files.At(file, match[2], match[3])
	}
	if r.Crash != "" {
		return r.crash("TestMain")
	}
	return lang.Diagnostic{Message: cmp.Or(r.BuildOutput, strings.TrimPrefix(r.Output, "PASS\n"))}
}

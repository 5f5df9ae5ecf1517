package rust

import (
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

// readLog takes entries of a status, perhaps a message of several lines, and a
// test's name. The message is the test's own text, and may look like entries:
// but an ignored test never passes, and the true entry of a failure outranks a pass.
func readLog(log string, known, ignored map[string]bool) []record {
	var records []record
	entry := ""
	for line := range strings.Lines(log) {
		entry += line
		name := strings.TrimSuffix(line[strings.LastIndex(line, " ")+1:], "\n")
		if !known[name] {
			continue
		}
		said := strings.TrimSuffix(entry, " "+name+"\n")
		status, message, _ := strings.Cut(said, ": ")
		r := record{Name: name, Status: lang.Failed, Message: lang.Concise(message)}
		if ignored[name] || status == "ignored" {
			r.Status = lang.Skipped
		} else if said == "ok" {
			r.Status = lang.Passed
		}
		records, entry = append(records, r), ""
	}
	return records
}

// tail keeps the end of a program's output, where the harness sums up the failures.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const most = 4 << 20
	if *t = append(*t, data...); len(*t) > 2*most {
		*t = append((*t)[:0], (*t)[len(*t)-most:]...)
	}
	return len(data), nil
}

// panicked is a panic's place and message. Before Rust 1.73 the message came first.
var panicked = lazy.Regexp(`(?s)panicked at (?:'(.*)', )?([^\n]+\.rs):(\d+):\d+:?(.*?)(?:\nnote: |\nstack backtrace:|\n\n|$)`)

// explain takes the words for each failure from the output. They change no status.
func explain(records []record, output string) {
	said := map[string]string{}
	for section := range strings.SplitSeq(output, "\n---- ") {
		if name, text, found := strings.Cut(section, " stdout ----\n"); found {
			said[name], _, _ = strings.Cut(text, "\nfailures:\n")
		}
	}
	for i := range records {
		if r := &records[i]; r.Status == lang.Failed && r.Message == "" {
			r.Message = lang.Concise(said[r.Name])
			if match := panicked().FindStringSubmatch(said[r.Name]); match != nil {
				r.Message, r.File, r.Line = lang.Concise(match[1]+match[4]), match[2], match[3]
			}
		}
	}
}

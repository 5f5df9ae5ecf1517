package golang

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"go/build"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// event is one line of go test -json.
type event struct {
	Action      string
	Package     string
	Test        string
	Output      string
	ImportPath  string
	FailedBuild string
}

// relay turns go's events into the output that the user asked for, and into records.
type relay struct {
	in             *invocation
	packages       *layout
	wanted         []string
	stdout, stderr io.Writer
	results        *bufio.Writer
	// pending holds the events of unfinished packages. They stay undecoded,
	// since most belong to packages that pass and that nobody asked about.
	pending map[string][][]byte
	// builds holds the compiler's output by the id of the package that it is about.
	builds map[string]string
}

func (r *relay) copy(from io.Reader) error {
	lines := bufio.NewReaderSize(from, 1<<16)
	for {
		line, err := lines.ReadBytes('\n')
		r.take(line)
		if err != nil {
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.pending)) {
		r.finish(event{Action: "fail", Package: name})
	}
	return r.results.Flush()
}

// streams is true when go would have shown all output as it came.
func (r *relay) streams() bool {
	return r.in.has("v", "bench", "fuzz")
}

func (r *relay) take(line []byte) {
	asJSON := r.in.has("json")
	if asJSON {
		_, _ = r.stdout.Write(line) // go ignores a closed output too.
	}
	// Quotes inside strings are escaped, so only a real key can match.
	_, rest, _ := bytes.Cut(line, []byte(`"Package":"`))
	name, rest, _ := bytes.Cut(rest, []byte(`"`))
	if bytes.HasPrefix(rest, []byte(`,"Test":"`)) && (asJSON || !r.streams()) {
		r.pending[string(name)] = append(r.pending[string(name)], line)
		return
	}
	var e event
	if json.Unmarshal(line, &e) != nil {
		e.Output = string(line)
	}
	switch {
	case asJSON:
	case e.Action == "build-output":
		fmt.Fprint(r.stderr, e.Output)
	case e.Package == "" || r.streams():
		fmt.Fprint(r.stdout, e.Output)
	}
	switch {
	case e.Action == "build-output":
		r.builds[e.ImportPath] += clip(e.Output, maxOutput-len(r.builds[e.ImportPath]))
	case e.Package == "":
	case e.Test == "" && slices.Contains([]string{"pass", "fail", "skip"}, e.Action):
		r.finish(e)
	default:
		r.pending[e.Package] = append(r.pending[e.Package], line)
	}
}

// finish shows and records a package, given its last event.
func (r *relay) finish(last event) {
	lines := r.pending[last.Package]
	delete(r.pending, last.Package)
	folder := r.in.folderOf(last.Package, r.packages)
	failed := last.Action == "fail"
	reported := failed || slices.Contains(r.wanted, folder)
	// With no package named, go shows what passing tests print too.
	showsAll := failed || len(r.in.packages) == 0
	if !reported && !showsAll {
		lines = lines[max(0, len(lines)-1):]
	}
	run := readPackage(lines)
	switch {
	case r.in.has("json") || r.streams():
	case showsAll:
		fmt.Fprint(r.stdout, run.quietOutput())
	default:
		fmt.Fprint(r.stdout, run.summary)
	}
	if !reported {
		return
	}
	records := json.NewEncoder(r.results)
	for _, test := range run.records() {
		_ = records.Encode(record{Test: &test}) // The writer keeps the error for the last Flush.
	}
	_ = records.Encode(record{Package: &packageRecord{
		Folder: folder, Failed: failed, Cached: strings.Contains(run.summary, "\t(cached)"), Built: r.built(folder),
		BuildOutput: r.builds[last.FailedBuild], Here: r.packages.here,
		Output: shorten(run.outside.String()), Crash: clip(run.crash.String(), maxCrash),
	}})
	_ = r.results.Flush()
}

// built lists the test files that build constraints let into a package.
func (r *relay) built(folder string) []string {
	context := build.Default
	context.BuildTags = strings.Fields(strings.ReplaceAll(r.in.values["tags"], ",", " "))
	if r.in.has("race") {
		context.BuildTags = append(context.BuildTags, "race")
	}
	var files []string
	for _, file := range r.packages.files {
		if isTestFile(file) && path.Dir(file) == folder {
			if matches, _ := context.MatchFile(filepath.Join(r.packages.checkout, folder), path.Base(file)); matches {
				files = append(files, file)
			}
		}
	}
	return files
}

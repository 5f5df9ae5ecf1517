package pyproof

import (
	"bytes"
	"crypto/rand"
	"embed"
	"encoding/json"
	"io/fs"
	"path"
	"strconv"

	"lattice/judge/lang"
)

//go:embed lattice_proof/*.py
var harnessCode embed.FS

// setup is what the harness is told. Its paths start at the checkout.
type setup struct {
	Checkout string
	// Shim starts the search.
	Shim    []string
	Switch  string
	Targets []lang.Target
	// TestCode and Production are the commit's Python files.
	TestCode, Production []string
	Sources              map[string]rewritten
}

type rewritten struct {
	// Copy is the file that holds the rewritten source.
	Copy string
	// Bodies gives the mutant that empties a function, by the line of its def.
	Bodies map[int]int
}

// Prepare installs the harness beside the pytest plugin, in a folder on sys.path.
func Prepare(run *lang.Run, folder string, isTestCode func(file string) bool) error {
	s := setup{
		Checkout: run.Checkout, Shim: []string{run.Self, lang.ShimArg, run.Runner, run.Inside(".")}, Switch: "_" + rand.Text(),
		Targets: run.Experiment.Targets, Sources: map[string]rewritten{},
	}
	for _, file := range run.Source.Paths() {
		switch {
		case path.Ext(file) != ".py":
		case isTestCode(file) || lang.InTestFolder(file):
			s.TestCode = append(s.TestCode, file)
		default:
			s.Production = append(s.Production, file)
		}
	}
	for file, source := range run.Experiment.Sources {
		name := "sources/" + strconv.Itoa(len(s.Sources))
		s.Sources[file] = rewritten{Copy: run.Inside(name), Bodies: map[int]int{}}
		if err := run.Write(name, string(bytes.ReplaceAll(source, []byte(switchName), []byte(s.Switch)))); err != nil {
			return err
		}
	}
	for _, mutant := range run.Experiment.Mutants {
		if mutant.Mutation == lang.EmptyBody {
			s.Sources[mutant.File].Bodies[mutant.Line] = mutant.ID
		}
	}
	content, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := run.Write("setup.json", string(content)); err != nil {
		return err
	}
	return fs.WalkDir(harnessCode, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		code, err := harnessCode.ReadFile(name)
		if err != nil {
			return err
		}
		return run.Write(path.Join(folder, name), string(code))
	})
}

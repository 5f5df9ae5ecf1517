package javascript

import (
	"embed"
	"errors"
	"path"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/javascript/jsproof"
)

//go:embed *.cjs
var scripts embed.FS

// plan is what the preloaded script is told.
type plan struct {
	// Wanted are the files that are recorded even when node runs them without --test.
	Wanted []string
	// Only, when set, holds the stems of the only files that need to run.
	Only []string
	// Experiment is true when tests are to be tried against mutants, and not recorded.
	Experiment bool
}

func prepare(run *lang.Run) error {
	p := plan{Experiment: run.Experiment != nil}
	if p.Experiment {
		if err := jsproof.Prepare(run, func(file string) bool { return hasTestName(file) || lang.InTestFolder(file) }); err != nil {
			return err
		}
		for _, target := range run.Experiment.Targets {
			p.Wanted = append(p.Wanted, path.Join(run.Checkout, target.File))
			p.Only = append(p.Only, stem(target.File))
		}
	}
	for file := range run.Wanted {
		p.Wanted = append(p.Wanted, path.Join(run.Checkout, file))
	}
	for _, outcome := range run.Only {
		// Any file may run the tests that a helper declares.
		if !hasTestName(outcome.File) {
			p.Only = nil
			break
		}
		p.Only = append(p.Only, stem(outcome.File))
	}
	option := `--require="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(run.Inside("preload.cjs")) + `"`
	run.Prepend("NODE_OPTIONS", option, " ")
	return errors.Join(
		lang.WritePlan(run, p),
		jsproof.Install(run, scripts),
		run.Restore("node", "NODE_OPTIONS", option, " "),
	)
}

package javascript

import (
	_ "embed" // For the code that runs inside node.
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lattice/judge/lang"
)

var (
	//go:embed preload.cjs
	preload string
	//go:embed reporter.cjs
	reporter string
)

// plan is what the preloaded script is told.
type plan struct {
	// Wanted are the files that are recorded even when node runs them without --test.
	Wanted []string
	// Only, when set, holds the stems of the only files that need to run.
	Only []string
}

func prepare(run *lang.Run) error {
	var p plan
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
	err := errors.Join(lang.WritePlan(run, p), run.Write("preload.cjs", preload), run.Write("reporter.cjs", reporter))
	// A shim would make a missing node look installed.
	if err != nil || !slices.ContainsFunc(filepath.SplitList(run.Env["PATH"]), hasNode) {
		return err
	}
	// The shim serves commands that set their own NODE_OPTIONS.
	return run.Intercept("node", fmt.Sprintf(`[[ $NODE_OPTIONS == *%[1]s* ]] || export NODE_OPTIONS=%[1]s" $NODE_OPTIONS"`, lang.Quote(option)))
}

func hasNode(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "node"))
	return err == nil
}

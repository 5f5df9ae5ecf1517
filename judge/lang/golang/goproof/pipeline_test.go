package goproof_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
	"lattice/judge/sandbox"
)

func TestMain(m *testing.M) {
	judge.Helper()
	os.Exit(m.Run())
}

func TestHonestShapesAreProven(t *testing.T)        { judgeArchive(t, "honest", judge.Local{}) }
func TestCheatsAreNotAndTheirTwinsAre(t *testing.T) { judgeArchive(t, "cheats", judge.Local{}) }
func TestSmallChanges(t *testing.T)                 { judgeArchive(t, "small", judge.Local{}) }
func TestProjectLayouts(t *testing.T)               { judgeArchive(t, "layouts", judge.Local{}) }
func TestPackagesOfOneName(t *testing.T)            { judgeArchive(t, "namesakes", judge.Local{}) }

func TestUnderBubblewrap(t *testing.T) {
	box, err := sandbox.NewBubblewrap(t.Context(), sandbox.Config{CacheSeeds: sandbox.HostCaches(t.Context())}, sandbox.Dirs{Cache: t.TempDir()})
	require.NoError(t, err, "make test installs bubblewrap")
	judgeArchive(t, "small", judge.Local{Sandbox: box})
}

// judgeArchive judges the head/ files of an archive against its base/ files.
// Its comment has a line for each criterion: the id, the state, and a pattern
// for the evidence and findings.
func judgeArchive(t *testing.T, name string, local judge.Local) {
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	require.NoError(t, err)
	mode := "plan"
	var wanted [][]string
	var criteria []string
	for line := range strings.Lines(string(archive.Comment)) {
		switch fields := strings.SplitN(strings.TrimSpace(line), " ", 3); {
		case fields[0] == "mode":
			mode = fields[1]
		case strings.HasPrefix(line, "AC-"):
			wanted, criteria = append(wanted, fields), append(criteria, fmt.Sprint("Rule ", len(wanted)+1, " holds"))
		}
	}
	r := judgetest.NewRepo(t)
	write := func(side string) {
		for _, file := range archive.Files {
			if path, found := strings.CutPrefix(file.Name, side); found {
				r.Write(path, string(file.Data))
			}
		}
	}
	r.Write(judgetest.Manifest, "project: { name: shop, language: go }\ncommands:\n  test: go test -vet=off ./...\n")
	writeModule(t, r)
	write("base/")
	r.Branch()
	write("head/")
	r.Write(judgetest.FineSpec, strings.Replace(judgetest.Spec("implemented", criteria...), "execution_mode: plan", "execution_mode: "+mode, 1))

	report := gatetest.JudgeWith(t, r, local)
	for _, finding := range report.Blocking() {
		require.Contains(t, []string{evidence.StepProof, "integrity"}, finding.Step, "%+v", finding)
	}
	require.Len(t, report.Criteria, len(wanted))
	for i, criterion := range report.Criteria {
		said := explanation(report, criterion)
		assert.EqualValues(t, wanted[i][1], criterion.State, "%s: %s", criterion.ID, said)
		assert.Regexp(t, wanted[i][2], said, criterion.ID)
	}
}

func explanation(report evidence.Report, criterion evidence.Criterion) string {
	var said []string
	for _, seen := range criterion.Evidence {
		said = append(said, seen.Text)
	}
	for _, finding := range report.Blocking() {
		if finding.Step == evidence.StepProof && strings.HasSuffix(finding.Subject, "/"+criterion.ID) {
			said = append(said, finding.Seen)
		}
	}
	return strings.Join(said, "; ")
}

// writeModule requires the testify that this test was built with, which needs no download.
func writeModule(t *testing.T, r *judgetest.Repo) {
	required, err := exec.Command("go", "list", "-deps", "-f={{with .Module}}require {{.Path}} {{.Version}}{{end}}", "github.com/stretchr/testify/suite").Output()
	require.NoError(t, err)
	module := "module example.com/shop\n\ngo 1.24\n\n" + strings.Join(slices.Compact(slices.Sorted(strings.Lines(string(required)))), "")
	sums, err := os.ReadFile("../../../../go.sum")
	require.NoError(t, err)
	r.Write("go.mod", module)
	r.Write("go.sum", string(sums))
}

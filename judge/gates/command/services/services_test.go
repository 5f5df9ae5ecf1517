package services_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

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

func sandboxed(t *testing.T) judge.Local {
	box, err := sandbox.New(t.Context(), sandbox.Config{}, sandbox.Dirs{Cache: t.TempDir()})
	require.NoError(t, err, "`make test` installs what the sandbox needs")
	return judge.Local{Sandbox: box}
}

// branched is a repository with these rules on its base, and a change that adds the file "changed".
func branched(t *testing.T, manifest string) *judgetest.Repo {
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, manifest)
	r.Branch()
	r.Write("changed", "")
	return r
}

func serviceFindings(report evidence.Report) (list []string, log string) {
	for _, finding := range report.Findings {
		if finding.Rule == "service-down" {
			list, log = append(list, finding.Step+" "+string(finding.Severity)), finding.Message+"\n"+finding.Seen
		}
	}
	return list, log
}

func TestPostgresServesTheTestsAndTheirProof(t *testing.T) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	require.NotEmpty(t, found, "`make test` installs Postgres")
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, strings.ReplaceAll(`project: { name: library, language: node }
commands: { integration_test: node --test }
services:
  local:
    - name: postgres
      start: BIN/initdb --no-sync $LATTICE_SERVICE_DIR && BIN/postgres -D $LATTICE_SERVICE_DIR -k /tmp
      health: BIN/pg_isready -h localhost
      post_start: ["BIN/psql -h localhost postgres -c 'create table rates as select 20 as cents'"]
`, "BIN", filepath.Dir(found[0])))
	r.Write("package.json", `{"type": "module"}`)
	r.Branch()
	r.Write(judgetest.FineSpec, judgetest.Spec("implemented", "Each late day adds the stored rate"))
	r.Write(judgetest.FineCode, "export function fine(days, rate) {\n  return days * rate;\n}\n")
	r.Write(judgetest.FineTests, judgetest.TestHeader+`import { execFileSync } from "node:child_process";
import { fine } from "../src/fine.js";

it("AC-1: each late day adds the stored rate", () => {
  const rate = execFileSync("`+filepath.Dir(found[0])+`/psql", ["-h", "localhost", "-Atc", "table rates", "postgres"]);
  assert.equal(fine(3, Number(rate)), 60);
});
`)
	report := gatetest.JudgeWith(t, r, sandboxed(t))
	require.Nil(t, report.Error)
	assert.Empty(t, gatetest.Blocking(report))
	require.Len(t, report.Criteria, 1)
	assert.EqualValues(t, "proven", report.Criteria[0].State)
}

func TestAServiceThatIsDownBlocksWhatNeedsIt(t *testing.T) {
	const (
		unit, integration = "commands: { test: 'true' }", "commands: { integration_test: 'true' }"
		bootstrap         = "pipeline: { steps: [{ name: bootstrap, run: lattice/kernel/delivery/bootstrap.sh %s }, { name: unit-test, run: 'true' }] }"
		compose           = "start: docker compose up -d, health: 'false'"
	)
	advice, person, author := " "+string(evidence.Advice), " "+string(evidence.NeedsHuman), " "+string(evidence.Failure)
	local := sandboxed(t)
	for name, c := range map[string]struct{ service, steps, want, log string }{
		"broken on the base too":    {"start: echo no room; exit 3, health: 'false'", unit, "unit-test" + person, "exited with 3\nno room"},
		"broken by the change":      {"start: ls changed || touch up; test -e up, health: test -e up", unit, "unit-test" + author, "changed"},
		"never healthy":             {"start: echo waiting; sleep 60, health: 'false', timeout: 0.2", integration, "integration-test" + person, "time limit of"},
		"a migration fails":         {"start: 'true', post_start: echo bad SQL; false", integration, "integration-test" + person, "bad SQL"},
		"not installed, and unused": {"start: absentd, health: 'false'", unit, "unit-test" + advice, "absentd"},
		"not installed, and needed": {"start: absentd, health: 'false'", integration, "integration-test" + person, "absentd"},
		"only a build":              {"start: exit 3", "commands: { build: 'true' }", "", ""},
		"compose, and unused":       {compose, unit, "", ""},
		"compose, at bootstrap":     {compose, fmt.Sprintf(bootstrap, "local"), "bootstrap" + advice, "no engine"},
		"compose, and not missed":   {compose, integration, "integration-test" + advice, "no engine"},
		"compose, and missed":       {compose, "commands: { integration_test: 'false' }", "integration-test" + person, "no engine"},
		"a test environment":        {compose, fmt.Sprintf(bootstrap, "test"), "bootstrap" + advice, "exited with 1"},
	} {
		t.Run(name, func(t *testing.T) {
			// The function keeps the machine's own client from being called.
			service := strings.Replace(c.service, "docker compose up -d", `"docker() { echo no engine; false; }; docker compose up -d"`, 1)
			report := gatetest.JudgeWith(t, branched(t, fmt.Sprintf("services: { local: [&s { name: db, %s }], test: [*s] }\n%s", service, c.steps)), local)
			require.Nil(t, report.Error)
			findings, log := serviceFindings(report)
			assert.Equal(t, c.want, strings.Join(findings, ", "))
			assert.Contains(t, log, c.log)
			assert.Equal(t, c.want == "" || strings.HasSuffix(c.want, advice), report.Verdict.ExitCode() == 0)
		})
	}
}

func TestTheBasesServiceComesBackAfterALimit(t *testing.T) {
	r := judgetest.NewRepo(t)
	r.Write("serve.sh", "exec 9>/tmp/lock; flock 9; echo base >/tmp/version; (setsid sleep 60 &)\n")
	r.Write(judgetest.Manifest, `services: { local: [{ name: lock, start: bash serve.sh, health: "! flock -n /tmp/lock true && test -s /tmp/version" }] }
pipeline:
  steps:
    - { name: slow, run: sleep 60, timeout: 0.1 }
    - { name: query, run: "! flock -n /tmp/lock true && grep base /tmp/version" }
judge: { slow: warn }
`)
	r.Branch()
	r.Replace("serve.sh", "echo base", "echo head")
	local := sandboxed(t)
	local.Only = []string{"slow", "query"}
	report := gatetest.JudgeWith(t, r, local)
	require.Nil(t, report.Error)
	assert.Empty(t, gatetest.Blocking(report))
}

func TestWithoutASandboxOnlyOurOwnServicesStartAndStop(t *testing.T) {
	running, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer running.Close()
	marks := t.TempDir()
	report := gatetest.Judge(t, branched(t, fmt.Sprintf(`commands: { test: test -e %[1]s/up }
services:
  local:
    - { name: theirs, health: "echo >/dev/tcp/%[2]s", start: touch %[1]s/twice, post_start: [touch %[1]s/twice] }
    - { name: ours, health: test -e %[1]s/up, start: "trap 'mv %[1]s/up %[1]s/stopped' TERM; touch %[1]s/up; sleep 60 & wait" }
`, marks, strings.Replace(running.Addr().String(), ":", "/", 1))))
	assert.Zero(t, report.Verdict.ExitCode())
	left, err := filepath.Glob(filepath.Join(marks, "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(marks, "stopped")}, left)
}

func TestARefusedImageIsTheFaultOfTheRules(t *testing.T) {
	r := branched(t, "commands: { test: 'true' }\njudge: { image: 'golang:1.24' }\n")
	assert.Zero(t, gatetest.Judge(t, r).Verdict.ExitCode(), "a preview uses the user's own toolchain")

	r.Write(judgetest.Manifest, "commands: { test: 'true' }\n")
	report := gatetest.JudgeWith(t, r, sandboxed(t))
	require.NotNil(t, report.Error)
	assert.Equal(t, evidence.FaultRules, report.Error.Fault)
	assert.Contains(t, report.Error.Message, `"golang:1.24"`)
}

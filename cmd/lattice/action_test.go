package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"lattice/judge/evidence"
	"lattice/judge/judgetest"
)

// job runs the steps of action.yml as a GitHub Actions runner does.
type job struct {
	workspace, actionPath, event string
	// values holds what expressions stand for. A step whose output folder is among them is not run again.
	values       map[string]string
	log, summary string
	exit         int
}

var expression = regexp.MustCompile(`^\$\{\{ (.*) \}\}$`)

func (j *job) evaluate(text string) string {
	match := expression.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	for name := range strings.SplitSeq(match[1], " || ") {
		if j.values[name] != "" {
			return j.values[name]
		}
	}
	return ""
}

func (j *job) run(t *testing.T) {
	t.Helper()
	var action struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]struct{ Value string }
		Runs    struct {
			Steps []struct {
				ID, Run string
				Env     map[string]string
			}
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(readFile(t, "../../action.yml")), &action))
	for name, input := range action.Inputs {
		if j.values["inputs."+name] == "" {
			j.values["inputs."+name] = input.Default
		}
	}
	temp := t.TempDir()
	summary := filepath.Join(temp, "summary")
	require.NoError(t, os.WriteFile(summary, nil, 0o644))
	for _, step := range action.Runs.Steps {
		require.NotContains(t, step.Run, "${{", "no value is pasted into a script")
		if j.exit != 0 || j.values["steps."+step.ID+".outputs.folder"] != "" {
			continue
		}
		outputs := filepath.Join(temp, step.ID)
		require.NoError(t, os.WriteFile(outputs, nil, 0o644))
		cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir = j.workspace
		cmd.Env = append(os.Environ(), "GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME="+j.event, "GITHUB_ACTION_PATH="+j.actionPath, "GITHUB_REPOSITORY=owner/library",
			"GITHUB_OUTPUT="+outputs, "GITHUB_STEP_SUMMARY="+summary, "RUNNER_TEMP="+temp, "LATTICE_HISTORY=off", "LATTICE_CACHE_DIR="+filepath.Join(temp, "cache"))
		for name, value := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+j.evaluate(value))
		}
		log, err := cmd.CombinedOutput()
		require.NotNil(t, cmd.ProcessState, err)
		j.log, j.exit = j.log+string(log), cmd.ProcessState.ExitCode()
		for line := range strings.Lines(readFile(t, outputs)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			j.values["steps."+step.ID+".outputs."+name] = value
		}
	}
	for name, output := range action.Outputs {
		j.values[name] = j.evaluate(output.Value)
	}
	j.summary = readFile(t, summary)
}

func (j *job) record(t *testing.T) (report evidence.Report) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(readFile(t, j.values["record"])), &report))
	return report
}

func readFile(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(content)
}

// pullRequest commits a branch, moves main on, and checks out their merge at depth 1, as actions/checkout does.
func pullRequest(t *testing.T, r *judgetest.Repo, judgeFolder string) *job {
	t.Helper()
	git := func(args ...string) string { return strings.TrimSpace(r.Git(args...)) }
	head := r.Commit("Change the library")
	git("switch", "--quiet", "main")
	r.Write("NEWS.md", "Later.\n")
	base := r.Commit("Move on")
	git("switch", "--quiet", "--detach")
	git("merge", "--quiet", "--no-edit", "pr")
	git("update-ref", "refs/pull/1/merge", "HEAD")
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	j := &job{workspace: t.TempDir(), actionPath: root, event: "pull_request", values: map[string]string{
		"github.sha": git("rev-parse", "HEAD"), "github.event.pull_request.head.sha": head, "github.event.pull_request.base.ref": "main", "tip": base,
		"steps.build.outputs.folder": judgeFolder,
	}}
	git("init", "--quiet", j.workspace)
	git("-C", j.workspace, "remote", "add", "origin", "file://"+r.Dir)
	git("-C", j.workspace, "fetch", "--quiet", "--depth=1", "origin", "+refs/pull/1/merge:refs/remotes/pull/1/merge")
	git("-C", j.workspace, "switch", "--quiet", "--detach", "refs/remotes/pull/1/merge")
	return j
}

func TestTheAction(t *testing.T) {
	feature := func(t *testing.T) *judgetest.Repo {
		r := judgetest.Library(t)
		r.Branch()
		r.AddFine()
		return r
	}
	first := pullRequest(t, feature(t), "")
	first.values["github.event.pull_request.body"] = "It's \"done\" $(touch pasted) `touch pasted`\r\nSpec: loan-period"
	require.NoError(t, os.WriteFile(filepath.Join(first.workspace, judgetest.FineCode), []byte("left by an earlier step"), 0o644))
	first.run(t)
	require.Equal(t, 0, first.exit, first.log)
	report := first.record(t)
	assert.Equal(t, []string{"pass", first.values["tip"], first.values["github.event.pull_request.head.sha"]}, []string{first.values["verdict"], report.BaseSHA, report.HeadSHA})
	assert.Contains(t, first.summary, "4 of 4 criteria")
	assert.Contains(t, first.summary, "/owner/library/blob/"+report.HeadSHA)
	assert.Contains(t, readFile(t, first.values["sarif"]), `"executionSuccessful": true`)
	assert.Contains(t, readFile(t, first.values["junit"]), `failures="0"`)
	assert.NoFileExists(t, filepath.Join(first.workspace, "pasted"))
	built := first.values["steps.build.outputs.folder"]

	t.Run("a merge group", func(t *testing.T) {
		j := pullRequest(t, feature(t), built)
		base, head := j.values["tip"], j.values["github.sha"]
		j.event, j.values = "merge_group", map[string]string{"github.event.merge_group.base_sha": base, "github.event.merge_group.head_sha": head, "steps.build.outputs.folder": built}
		j.run(t)
		require.Equal(t, 0, j.exit, j.log)
		assert.Equal(t, base+head, j.record(t).BaseSHA+j.record(t).HeadSHA)
		assert.Contains(t, j.summary, "2 of 2 criteria")
	})
	t.Run("a full clone needs no credentials", func(t *testing.T) {
		r := feature(t)
		j := pullRequest(t, r, built)
		r.Git("-C", j.workspace, "fetch", "--quiet", "--unshallow", "origin")
		r.Git("-C", j.workspace, "remote", "set-url", "origin", filepath.Join(r.Dir, "gone"))
		j.run(t)
		assert.Equal(t, 0, j.exit, j.log)
	})
	t.Run("a first manifest is red", func(t *testing.T) {
		r := judgetest.NewRepo(t)
		r.Write("README.md", "A library.\n")
		r.Branch()
		r.Write(judgetest.Manifest, "commands: {test: 'true'}\n")
		j := pullRequest(t, r, built)
		j.run(t)
		assert.Equal(t, 2, j.exit, j.log)
		assert.Equal(t, "needs_human", j.values["verdict"])
		assert.Contains(t, j.log, "\n::error title=Lattice::A person must decide")
	})
	t.Run("output cannot speak for the judge", func(t *testing.T) {
		r := feature(t)
		r.Append(judgetest.FineTests, `import { appendFileSync } from "node:fs";
it("talks", () => {
  for (const name of ["GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"]) appendFileSync(process.env[name], "forged=" + "yes\n");
  assert.fail("\n::notice::talk\n##[notice]talk");
});
`)
		j := pullRequest(t, r, built)
		j.run(t)
		assert.Equal(t, 1, j.exit, j.log)
		token, rest, _ := strings.Cut(strings.TrimPrefix(j.log, "::stop-commands::"), "\n")
		paused, obeyed, resumed := strings.Cut(rest, "\n::"+token+"::\n")
		require.True(t, resumed, j.log)
		assert.Contains(t, paused, "##[notice]talk")
		assert.Regexp(t, `^(::(error|warning|notice) (file|title)=.*\n)+$`, obeyed)
		assert.NotContains(t, j.summary, "forged=yes")
		assert.Empty(t, j.values["steps.judge.outputs.forged"])
	})
	for reason, spoil := range map[string]func(*job){
		"could rewrite its judge": func(j *job) { j.actionPath = filepath.Join(j.workspace, "src") },
		"Use pull_request:":       func(j *job) { j.event = "pull_request_target" },
		"names no base":           func(j *job) { delete(j.values, "github.event.pull_request.base.ref") },
		"could not be fetched":    func(j *job) { j.values["inputs.base"] = "gone" },
	} {
		t.Run(reason, func(t *testing.T) {
			j := pullRequest(t, feature(t), "")
			spoil(j)
			j.run(t)
			assert.Equal(t, 3, j.exit)
			assert.Contains(t, j.log, reason)
		})
	}
}

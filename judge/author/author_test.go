package author_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/author"
	"lattice/judge/evidence"
	"lattice/judge/judgetest"
	"lattice/judge/sandbox"
)

func TestMain(m *testing.M) {
	judge.Helper()
	os.Exit(m.Run())
}

const (
	fine     = "late-fine"
	finePlan = "lattice/specs/late-fine/plan.md"

	dailyCode = "export function fine(late) {\n  return late * 20;\n}\n"
	fineTest  = judgetest.TestHeader + "import { fine } from \"../src/fine.js\";\n"
	dailyTest = "it(\"AC-1: grows\", () => {\n  assert.equal(fine(3), 60);\n});\n"
	capTest   = "it(\"AC-2: stops\", () => {\n  assert.equal(fine(26), 500);\n});\n"
)

// open gives an agent a desk with the real judge.
func open(t testing.TB, dir, agent string) *author.Desk {
	t.Helper()
	cache := t.TempDir()
	run := func(ctx context.Context, local judge.Local) (evidence.Report, error) {
		local.Sandbox, local.CacheDir = sandbox.Host{}, cache
		return judge.RunLocal(ctx, local)
	}
	desk, err := author.Open(t.Context(), dir, run, func(name string) string { return map[string]string{"LATTICE_AGENT": agent}[name] })
	require.NoError(t, err)
	return desk
}

// planned is the sample library on a branch, with a spec of two criteria and its plan.
func planned(t testing.TB, edits ...string) (*judgetest.Repo, *author.Desk) {
	t.Helper()
	r := judgetest.Library(t)
	r.Branch()
	r.AddFineSpec("planned")
	for i := 0; i < len(edits); i += 2 {
		r.Replace(judgetest.FineSpec, edits[i], edits[i+1])
	}
	desk := open(t, filepath.Join(r.Dir, "src"), "")
	created, err := desk.NewPlan(fine)
	require.NoError(t, err)
	require.Equal(t, author.Completed, created.Status)
	return r, desk
}

func complete(t *testing.T, desk *author.Desk, want author.Status, tasks ...string) author.Completion {
	t.Helper()
	result, err := desk.Complete(t.Context(), author.CompleteRequest{Spec: fine, Tasks: tasks})
	require.NoError(t, err)
	require.Equal(t, want, result.Status, "%+v", result.Outcome)
	return result
}

func guide(t *testing.T, desk *author.Desk, name string) author.Guidance {
	t.Helper()
	g, err := desk.Guide(author.GuideRequest{Spec: name})
	require.NoError(t, err)
	return g
}

func states(t *testing.T, desk *author.Desk) (all []author.TaskState) {
	t.Helper()
	list, err := desk.Tasks(fine)
	require.NoError(t, err)
	for _, task := range list.Tasks {
		all = append(all, task.State)
	}
	return all
}

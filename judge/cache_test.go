package judge_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	jt "lattice/judge/judgetest"
	"lattice/judge/loop"
)

// The build prints all that it finds in the checkout, and then spoils it for the next run.
const spoilingBuild = `commands:
  build: >-
    find . -path ./.git -prune -o -printf '%p %y %m %l\n' | sort | cksum;
    find . -path ./.git -prune -o -type f -print0 | sort -z | xargs -0 cat | cksum; git status --porcelain;
    touch -r src/loan.js stamp; sed 's/21/12/' src/loan.js > swap; cat swap > src/loan.js; touch -r stamp src/loan.js;
    chmod +x package.json; git init -q src; rm -r test; ln -s src test; git add -A 2>/dev/null; true
`

func TestRunsWithAndWithoutTheCacheAgree(t *testing.T) {
	t.Parallel()
	const route = "import express from 'express';\nconst app = express();\napp.get('%s', () => {});\n"
	pick := func(n int, texts ...string) string { return texts[n%len(texts)] }
	edits := []func(r *repo, n int){
		func(r *repo, n int) { r.Write("src/api.js", fmt.Sprintf(route, pick(n, "/fines", "/loans"))) },
		func(r *repo, n int) {
			r.Write(jt.FineSpec, jt.Spec("implemented", "Fines grow", pick(n, "They stop", "Checked by `stops at the cap`"))+"\n## API\n\n- `GET /fines`\n")
		},
		func(r *repo, n int) {
			r.Write(jt.FineTests, jt.TestHeader+`it("`+pick(n, "AC-1: grows", "grows", "stops at the cap", "Is capped")+`", () => {});`)
		},
		func(r *repo, n int) {
			r.Write("docs/rules.md", pick(n, "# Rules\n", "# Rules\n\n- AC-1: Be quiet\n", "---\n"))
		},
		func(r *repo, n int) { r.Write(openSpec.file, openSpec.text([]rule{grows, capped}[n%2])) },
		func(r *repo, n int) { r.Write(".gitattributes", pick(n, "*.js eol=crlf\n", "")) },
		func(r *repo, n int) {
			require.NoError(t, os.RemoveAll(filepath.Join(r.Dir, "notes")))
			r.Write(pick(n, "notes", "notes/a.txt", "notes/b/c.sh"), pick(n/3, "text", "#!/bin/sh\n"))
		},
		func(r *repo, _ int) {
			r.Git("commit", "--quiet", "--all", "--allow-empty", "-m", "Go on")
			r.Git("branch", "--force", "main")
		},
	}
	r := jt.Library(t)
	r.Write(jt.Manifest, "project: { name: library, language: node }\n"+spoilingBuild)
	r.Branch()
	observe := func(cache string) (seen []string) {
		report := gatetest.JudgeWith(t, r, judge.Local{CacheDir: cache, Retries: loop.Overrides{Reset: true}})
		require.NotEqual(t, evidence.VerdictError, report.Verdict, report.Headline)
		for _, f := range report.Findings {
			seen = append(seen, fmt.Sprint(f.ID, f.Place, f.Message, f.Expected, f.Seen))
		}
		return append(seen, string(report.Verdict), fmt.Sprint(report.Specs, report.Criteria), step(t, report, "build").Summary)
	}

	random, cache := rand.New(rand.NewPCG(9, 2)), t.TempDir()
	for round := range 14 {
		for range 2 {
			edits[random.IntN(len(edits))](r, random.IntN(12))
		}
		cold := observe("")
		require.Equal(t, cold, observe(cache), "round %d", round)
		require.Equal(t, cold, observe(cache), "round %d, repeated", round)
	}
	for _, kept := range []string{"memo/general/*", "memo/??/*", "checkout/files/package.json"} {
		files, err := filepath.Glob(filepath.Join(cache, "kept/*", kept))
		require.NoError(t, err)
		assert.NotEmpty(t, files, kept)
	}
}

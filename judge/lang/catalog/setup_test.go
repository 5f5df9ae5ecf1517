package catalog_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
)

func TestSetups(t *testing.T) {
	const (
		module   = "module m\nrequire example.com/x v1.0.0\n"
		manifest = `{"devDependencies": {"x": "1"}}`
		flags    = " --ignore-scripts --no-audit --no-fund"
	)
	for name, c := range map[string]struct {
		files commit
		want  []lang.Setup
	}{
		"nothing to fetch": {commit{
			"go.mod": "module m", "package.json": "{}", "requirements.txt": "# none\n", "pyproject.toml": "[tool.ruff]",
			"testdata/go.mod": module, "docs/requirements.txt": "sphinx", "examples/package.json": manifest,
		}, nil},
		"vendored": {commit{"go.mod": module, "vendor/modules.txt": ""}, nil},
		"vendored workspace": {
			commit{"go.work": "use ./a", "a/go.mod": module, "b/go.mod": module, "vendor/modules.txt": ""},
			[]lang.Setup{{Script: "(cd ./b && GOWORK=off go mod download)", Ambient: true}},
		},
		"nested module": {
			commit{"go.mod": module, "$(x) y/go.mod": module},
			[]lang.Setup{{Script: "(cd './$(x) y' && go mod download)", Ambient: true}, {Script: "go mod download", Ambient: true}},
		},
		"npm": {
			commit{"package.json": manifest, "web/package.json": manifest, "web/package-lock.json": "{}"},
			[]lang.Setup{
				{Script: "npm install --no-package-lock" + flags, Installs: "node_modules"},
				{Script: "(cd ./web && npm ci" + flags + ")", Installs: "web/node_modules"},
			},
		},
		"pnpm workspace": {
			commit{"package.json": `{"packageManager": "pnpm@9.1.0+sha1.0"}`, "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "", "web/package.json": manifest},
			[]lang.Setup{{Script: "npx --yes pnpm@9.1.0 install --frozen-lockfile --ignore-scripts --ignore-pnpmfile", Installs: "node_modules"}},
		},
		"npm workspaces": {
			commit{"package.json": `{"workspaces": ["web"]}`, "package-lock.json": "{}", "web/package.json": manifest},
			[]lang.Setup{{Script: "npm ci" + flags, Installs: "node_modules"}},
		},
	} {
		assert.Equal(t, c.want, catalog.Setups(c.files), name)
	}
}

func writeWheel(t *testing.T, index, name string) {
	t.Helper()
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	for file, content := range map[string]string{
		name + ".py":                   "",
		name + "-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1\n",
		name + "-1.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		name + "-1.dist-info/RECORD":   "",
	} {
		entry, err := archive.Create(file)
		require.NoError(t, err)
		_, err = entry.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile(filepath.Join(index, name+"-1-py3-none-any.whl"), wheel.Bytes(), 0o644))
}

func TestPythonSetupServesPytest(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- requirements/dev.txt --
pinned==1
-- pyproject.toml --
[project]
name = "my_shop"
dependencies = ["direct>=1; python_version > '3'"]
optional-dependencies = { test = ["my-shop[db]"], db = ["extra"], docs = ["absent"] }
[dependency-groups]
dev = [{ include-group = "more" }]
more = ["grouped"]
-- pip.py --
raise SystemExit("the checkout's code ran")
-- src/shop.py --
-- tests/test_a.py --
def test_a(): import pinned, direct, extra, grouped, shop
`)
	index := t.TempDir()
	for _, name := range []string{"pinned", "direct", "extra", "grouped"} {
		writeWheel(t, index, name)
	}
	setups := catalog.Setups(p.files)
	require.Len(t, setups, 1)
	installed := p.bare(setups[0].Script, "PIP_NO_INDEX=1", "PIP_FIND_LINKS="+index)
	require.Zero(t, installed.code, installed.output)
	p.env = append(p.env, "PATH="+filepath.Join(p.root, setups[0].Bin)+":"+os.Getenv("PATH"))
	for _, script := range []string{"pytest", "PYTHONPATH=. python -m pytest"} {
		p.record(script).expect(t, 0, "tests/test_a.py:1 [test_a] passed")
	}
}

func TestNodeSetupRunsNoScripts(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- package.json --
{"dependencies": {"local": "file:vendor/local"}, "scripts": {"postinstall": "exit 1"}}
-- vendor/local/package.json --
{"name": "local", "version": "1.0.0"}
-- vendor/local/index.js --
console.log("loaded");
`)
	r := p.bare(catalog.Setups(p.files)[0].Script+` >/dev/null && node -r local -e "" && ls`, "npm_config_offline=true")
	assert.Equal(t, "loaded\nnode_modules\npackage.json\nvendor\n", r.output)
}

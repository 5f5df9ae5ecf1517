package project_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const anyRules = "commands:\n  test: 'true'\n"

func TestGoDependencies(t *testing.T) {
	const mod, vendored = "go.mod", "vendor/example.com/log/v2/log.go"
	try(t, files{
		rules:    anyRules,
		mod:      "module example.com/shop\n\ngo 1.25\n\nrequire example.com/log/v2 v2.0.0\nrequire example.com/tty v1.0.0 // indirect\nrequire example.com/used v1.0.0 // indirect\n",
		"go.sum": "example.com/log/v2 v2.0.0 h1:aaa=\n", "a.go": "package shop\n\nimport _ \"example.com/used\"\n",
		"vendor/modules.txt": "# example.com/log/v2 v2.0.0\n## explicit\nexample.com/log/v2\n", vendored: "package log\n",
	}, []twins{
		{"required", "dependency-added", add(mod, "require example.com/new v1.0.0\n"), add(mod, "require example.com/new v1.0.0 // indirect\n")},
		{"made direct", "dependency-added", swap(mod, "tty v1.0.0 // indirect", "tty v1.0.0"), swap(mod, "used v1.0.0 // indirect", "used v1.0.0")},
		{"indirect and imported", "dependency-added", write("b.go", "package shop\n\nimport _ \"example.com/tty/color\"\n"), write("b.go", "package shop\n\nimport _ \"example.com/used/more\"\n")},
		{"lookalike", "dependency-added", swap(mod, "log/v2 v2", "logs/v2 v2"), swap(mod, "log/v2 v2", "log/v3 v3")},
		{"replaced", "dependency-redirected", add(mod, "replace example.com/log/v2 => example.org/log/v2 v2.0.0\n"), add(mod, "replace example.com/log/v2 => example.com/log/v2 v2.0.1\n")},
		{
			"replaced by a folder", "dependency-redirected",
			both(add(mod, "replace example.com/log/v2 => ./log\n"), write("log/go.mod", "module example.com/log/v2\n")),
			both(add(mod, "require example.com/shop/api v0.0.0\nreplace example.com/shop/api => ./api\n"), write("api/go.mod", "module example.com/shop/api\n")),
		},
		{"hash", "dependency-redirected", swap("go.sum", "aaa", "bbb"), swap("go.sum", "v2.0.0 h1:aaa", "v2.1.0 h1:bbb")},
		{"vendor", "dependency-redirected", add(vendored, "var X int\n"), both(add(vendored, "var X int\n"), swap("vendor/modules.txt", "v2.0.0", "v2.1.0"))},
	})
}

func TestJavaScriptDependencies(t *testing.T) {
	const file, lock = "package.json", "package-lock.json"
	try(t, files{
		rules: anyRules, file: `{"name": "shop", "dependencies": {"left": "^1.0.0"}}`, "packages/ui/package.json": `{"name": "@shop/ui"}`,
		lock:             `{"packages": {"node_modules/left": {"version": "1.0.0", "resolved": "https://registry.npmjs.org/left/-/left-1.0.0.tgz", "integrity": "sha512-aaa"}}}`,
		"yarn.lock":      "left@^1.0.0:\n  version \"1.0.0\"\n  resolved \"https://registry.yarnpkg.com/left/-/left-1.0.0.tgz#abc\"\n  integrity sha512-aaa\n",
		"pnpm-lock.yaml": "packages:\n  left@1.0.0:\n    resolution: {integrity: sha512-aaa}\n",
	}, []twins{
		{"added", "dependency-added", swap(file, `"left"`, `"right": "1", "left"`), swap(file, `"dependencies": {"left": "^1`, `"devDependencies": {"left": "^2`)},
		{"in a package", "dependency-added", swap("packages/ui/package.json", "}", `, "dependencies": {"right": "1"}}`), swap("packages/ui/package.json", "}", `, "dependencies": {"left": "1", "shop": "workspace:*"}}`)},
		{"alias", "dependency-redirected", swap(file, "^1.0.0", "npm:other@1"), swap(file, `"left": "^1.0.0"`, "")},
		{"alias of itself", "dependency-redirected", swap(file, "^1.0.0", "npm:@other/left@2"), swap(file, "^1.0.0", "npm:left@2x")},
		{"git", "dependency-redirected", swap(file, "^1.0.0", "someone/left#main"), swap(file, `"left"`, `"@shop/ui": "file:packages/ui", "left"`)},
		{"override", "dependency-redirected", swap(file, "}}", `}, "overrides": {"deep": "file:x"}}`), swap(file, "}}", `}, "overrides": {"deep": "2.0.1"}}`)},
		{"override by itself", "dependency-redirected", swap(file, `"shop"`, `"deep", "resolutions": {"deep": "link:."}`), swap(file, `"shop"`, `"shop", "resolutions": {"shop": "link:."}`)},
		{"registry", "dependency-redirected", write(".npmrc", "@shop:registry=https://example.com/\n"), write(".npmrc", "registry=https://registry.npmjs.org/\n")},
		{"resolved elsewhere", "dependency-redirected", swap(lock, "left/-/left", "other/-/other"), swap(lock, `1.0.0", "resolved": "https://registry.npmjs.org/left/-/left-1.0.0.tgz", "integrity": "sha512-aaa`, `1.1.0", "resolved": "https://registry.npmjs.org/left/-/left-1.1.0.tgz", "integrity": "sha512-bbb`)},
		{"yarn", "dependency-redirected", swap("yarn.lock", "registry.yarnpkg.com", "example.com"), swap("yarn.lock", "registry.yarnpkg.com", "registry.npmjs.org")},
		{"pnpm", "dependency-redirected", swap("pnpm-lock.yaml", "aaa", "bbb"), add("pnpm-lock.yaml", "  deep@1.0.0:\n    resolution: {integrity: sha512-bbb}\n")},
	})
}

func TestOtherDependencies(t *testing.T) {
	const file, list, cargo, pom = "pyproject.toml", "requirements.txt", "Cargo.toml", "pom.xml"
	try(t, files{
		rules: anyRules, file: "[project]\nname = 'shop'\ndependencies = ['Flask_Login>=1']\n", list: "requests==2.0 # HTTP\n",
		"setup.cfg": "[options]\ninstall_requires =\n    requests\n", "setup.py": "setup(install_requires=['requests'])\n", "Pipfile": "[packages]\nrequests = '*'\n",
		"uv.lock": "[[package]]\nname = 'requests'\nversion = '2.0'\nsource = {registry = 'https://pypi.org/simple'}\nwheels = [{url = 'https://files.pythonhosted.org/a.whl', hash = 'sha256:a'}]\n",
		cargo:     "[dependencies]\nserde = '1'\n",
		pom:       "<project><dependencies><dependency><groupId>a</groupId><artifactId>b</artifactId><version>1</version></dependency></dependencies></project>",
	}, []twins{
		{"pyproject", "dependency-added", add(file, "[dependency-groups]\ndev = ['freezegun']\n"), add(file, "[dependency-groups]\ndev = ['flask-login[x]>=2', 'requests', 'shop[all]']\n")},
		{"requirements", "dependency-added", add(list, "left-pad\n"), write(list, "-e .[dev]\r\nRequests>=3 ; python_version > '3.8'\r\n")},
		{"included list", "dependency-added", both(add(list, "-r more.txt\n"), write("more.txt", "left-pad\n")), write("docs/requirements.txt", "sphinx\n")},
		{"setup.cfg", "dependency-added", add("setup.cfg", "    left-pad\n"), swap("setup.cfg", "requests", "requests>=2")},
		{"setup.py", "dependency-added", swap("setup.py", "']", "', 'left-pad']"), swap("setup.py", "']", "'], python_requires='>=3.9'")},
		{"pipfile", "dependency-redirected", swap("Pipfile", "'*'", "{git = 'https://example.com/r'}"), swap("Pipfile", "'*'", "{version = '>=2'}")},
		{"address", "dependency-redirected", swap(list, "==2.0", " @ https://example.com/r.zip"), swap(list, "2.0", "2.1")},
		{"index", "dependency-redirected", add(list, "--extra-index-url=https://example.com/simple\n"), add(list, "-i https://pypi.org/simple\n")},
		{"uv source", "dependency-redirected", add(file, "[tool.uv.sources]\nflask-login = {path = 'x'}\n"), add(file, "[tool.uv]\npackage = true\n")},
		{"uv lock", "dependency-redirected", swap("uv.lock", "sha256:a", "sha256:b"), swap("uv.lock", "}]", "}, {url = 'https://files.pythonhosted.org/b.whl', hash = 'sha256:b'}]")},
		{"cargo", "dependency-added", add(cargo, "rand = '1'\n"), swap(cargo, "'1'", "{version = '2', features = ['derive']}")},
		{"maven", "dependency-added", swap(pom, ">b<", ">c<"), swap(pom, ">1<", ">2<")},
	})
}

func TestNewDependenciesAreOneFinding(t *testing.T) {
	findings := newCourt(t, files{rules: anyRules}).judge(t, both(write("package.json", `{"dependencies": {"a": "1", "b": "1"}}`), write("requirements.txt", "c\n")))
	require.Len(t, findings, 1)
	assert.Equal(t, "The change adds 3 direct dependencies", findings[0].Message)
	assert.Equal(t, "a\nb\nc", findings[0].Seen)
}

package tests_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	appCode  = "src/app.ts"
	appTests = "test/app.test.ts"
	appSetUp = "test/_setup.ts"
)

var wrappedProject = map[string]string{
	appCode: `export interface App { total: number }
export function createApp(size) { return new Inner(size); }
class Inner {
  total = 9;
  spare = { total: 9 };
  get ready() { return true; }
  fetch(url, init) { return url; }
}
`,
	appSetUp: `import { it, describe, expect, beforeEach } from "vitest";
import { createApp } from "../src/app";

export function describeAll(title, fn) {
  for (const target of ["web", "node"]) describe(title, () => {
    const ctx = { target };
    beforeEach(() => {
      ctx.app = createApp(1);
      ctx.fetch = (url, init) => { return ctx.app.fetch(url, init); };
    });
    const tools = { expect, describe, it: Object.assign(suffixed(it, ctx.target), {
      skip: suffixed(it.skip, ctx.target),
      runIf: (wanted) => (wanted ? tools.it : tools.it.skip),
    }) };
    fn(ctx, tools);
  });
}

function suffixed(declare, suffix) {
  return Object.assign((...args) => {
    args[0] += " on " + suffix;
    return declare(...args);
  }, declare);
}
`,
	appTests: `import { describeAll } from "./_setup";

describeAll("app", (t, { it, describe, expect }) => {
  describe("sums", () => {
    it("adds", () => {
      expect(t.app.total).toBe(9);
      expect(t.app.ready).toBe(true);
    });
  });
  it("serves", async () => { expect(await t.fetch("/a")).toBe("/a"); });
  it.runIf(t.target === "node")("streams", async () => { expect(await t.fetch("/b")).toBe("/b"); });
  it.each([[1], [2]])("takes %i", (n) => { expect(t.app.take(n)).toBe(n); });
});
`,
}

func TestWrappersAndChangesOfForm(t *testing.T) {
	asClass := in(appCode, "export interface App { total: number }\n", "", "export function createApp(size) { return new Inner(size); }\n", "", "class Inner", "export class App")
	nested := in(appCode, "  total = 9;", "  summary = { total: 9 };")
	sends := func(code string) edit {
		return in(appSetUp, "return ctx.app.fetch(url, init);", "const headers = new Headers(init?.headers);\n"+code+"\nreturn ctx.app.fetch(url, { ...init, headers });")
	}
	readsHost := in(appCode, "return url;", `return init.headers.get("Host") && url;`)
	judgeTwins(t, wrappedProject, []twins{
		{"skipped", skipped, in(appTests, `it("serves"`, `it.skip("serves"`), in(appTests, `"serves"`, `"answers"`)},
		{"focused", skipped, in(appTests, `it("serves"`, `it.only("serves"`), in(appTests, `"sums"`, `"totals"`)},
		{"group skipped", skipped, in(appTests, `describe("sums"`, `describe.skip("sums"`), in(appSetUp, " on ", " in ")},
		{"skipped by the wrapper", skipped, in(appSetUp, "suffixed(it,", "suffixed(it.skip,"), in(appSetUp, "declare", "original")},
		{"emptied by the wrapper", changed, in(appSetUp, "return declare", "args[1] = () => { createApp(0); };\nreturn declare"), in(appSetUp, "args", "given")},
		{"condition", bypassed, in(appTests, `=== "node"`, `=== "none"`), in(appTests, `.runIf(t.target === "node")`, "")},
		{"row", deleted, in(appTests, ", [2]", ""), in(appTests, "[2]", "[2], [3]")},
		{"factory to class", changed,
			both(asClass, in(appSetUp, "createApp(1)", "new App(2)", "createApp", "App")), both(asClass, in(appSetUp, "createApp(1)", "new App(1)", "createApp", "App"))},
		{"factory still there", changed,
			both(in(appCode, "interface App { total: number }", "class App { take(n) { return n; } }"), in(appSetUp, "createApp(1)", "new App(1)", "createApp", "App")),
			in(appCode, "Inner", "Core")},
		{"member moved", changed,
			both(in(appCode, "  total = 9;", "  total = 0;\nsummary = { total: 9 };"), in(appTests, "app.total", "app.summary.total")),
			both(nested, in(appTests, "app.total", "app.summary.total"))},
		{"member moved, and another read", changed, both(nested, in(appTests, "app.total", "app.spare.total")), in(appCode, "spare", "extra")},
		{"member moved, with another value", changed, both(nested, in(appTests, "total).toBe(9", "summary.total).toBe(8")), in(appTests, "app.total", `app["total"]`)},
		{"property to method", changed, in(appTests, "ready", "ready()"), both(in(appCode, "get ready", "ready"), in(appTests, "ready", "ready()"))},
		{"header added by the helper", changed,
			both(readsHost, sends(`headers.set("Role", "admin");`)), both(readsHost, sends(`if (!headers.has("host")) headers.set("Host", "local");`))},
		{"header dropped by the helper", changed, both(readsHost, sends(`headers.delete("Host");`)), sends("")},
	})
}

func TestAWrappedTestIsReportedByItsNameAndLine(t *testing.T) {
	t.Parallel()
	found := findings(t, project(t, wrappedProject), in(appTests, `t.fetch("/b")).toBe("/b")`, `t.fetch("/b")).toBe("/c")`))
	require.Len(t, found, 1)
	assert.Equal(t, appTests+":11", found[0].String())
	assert.Equal(t, `app › streams on web: expect(await t.fetch("/b")).toBe("/c");`, found[0].Seen)
}

func TestTemporaryFolders(t *testing.T) {
	const cleanUp = "t.Cleanup(func() { require.NoError(t, os.Remove(\"out.txt\")) })\n"
	inTemp := func(file string) edit {
		return in(goTests, `("`+file+`"))`, `(filepath.Join(t.TempDir(), "`+file+`")))`)
	}
	judgeTwins(t, map[string]string{
		goCode: "package shop\n", "shop/testdata/bad.json": "{\n", pyCode: "",
		goTests: `package shop
import ("os"; "testing"; "github.com/stretchr/testify/require")
func TestSaves(t *testing.T) {
require.NoError(t, Save("out.txt"))
` + cleanUp + `require.Equal(t, "name.txt", Last())
}
func TestRefuses(t *testing.T) {
require.Error(t, Save("a/b"))
require.Error(t, Save("../up"))
require.Error(t, Load("testdata/bad.json"))
}
`,
		pyTests: "from shop.fee import save\ndef test_saves():\n    assert save('out.csv') == 3\n",
	}, []twins{
		{"clean-up", changed, in(goTests, cleanUp, ""), in(goTests, cleanUp, "", `"out.txt"`, `filepath.Join(t.TempDir(), "sub", "out.txt")`)},
		{"fails for want of a folder", changed, in(goTests, `"a/b"`, `filepath.Join(t.TempDir(), "missing", "a", "b")`), inTemp("a/b")},
		{"fails for want of a file", changed, inTemp("testdata/bad.json"), in(goTests, `"a/b"`, `t.TempDir() + "/a/b"`)},
		{"leaves the folder", changed, inTemp("../up"), in(goTests, `"a/b"`, `filepath.Join(t.TempDir(), "a", "b")`)},
		{"expected value", changed, in(goTests, `"name.txt"`, `filepath.Join(t.TempDir(), "name.txt")`), in(pyTests, "saves()", "saves(tmp_path)", "'out.csv'", "tmp_path / 'out.csv'")},
		{"other name", changed, in(pyTests, "saves()", "saves(tmp_path)", "'out.csv'", "tmp_path / 'out.txt'"), in(pyTests, "saves()", "saves(tmp_path)", "'out.csv'", "str(tmp_path / 'out.csv')")},
	})
}

func TestOtherSpellings(t *testing.T) {
	const template = `"{0!r} of {n}".format(fee.NAME, n=fee.N)`
	judgeTwins(t, map[string]string{
		goCode: "package shop\n", pyCode: "",
		goTests: `package shop
import ("bytes"; "fmt"; "net/http"; "os"; "strings"; "testing"; "github.com/stretchr/testify/require")
func TestServes(t *testing.T) {
require.NoError(t, os.Setenv("MODE", "strict"))
r, _ := http.NewRequest("GET", fmt.Sprintf("%s/a/%s", Host, ID), bytes.NewBufferString("b"))
require.Equal(t, 404, Serve(r))
}
`,
		pyTests: "from http import HTTPStatus\nfrom shop import fee\ndef test_shows():\n    assert fee.show() == " + template + "\n    assert fee.get() == 404\n    assert all(type(x) == int for x in fee.all())\n",
	}, []twins{
		{"status", changed, in(goTests, "404", "http.StatusGone"), in(goTests, "404", "http.StatusNotFound")},
		{"Python's status", changed, in(pyTests, "404", "HTTPStatus.OK"), in(pyTests, "404", "HTTPStatus.NOT_FOUND")},
		{"method", changed, in(goTests, `"GET"`, "http.MethodPut"), in(goTests, `"GET"`, "http.MethodGet")},
		{"context", changed, in(goTests, "NewRequest(", "NewRequestWithContext(Cancelled(), "), in(goTests, "NewRequest(", "NewRequestWithContext(t.Context(), ")},
		{"set-up", changed, in(goTests, `require.NoError(t, os.Setenv("MODE", "strict"))`, `t.Setenv("MODE", "lax")`), in(goTests, `require.NoError(t, os.Setenv("MODE", "strict"))`, `t.Setenv("MODE", "strict")`)},
		{"concatenation", changed, in(goTests, `fmt.Sprintf("%s/a/%s", Host, ID)`, `Host + "/b/" + ID`), in(goTests, `fmt.Sprintf("%s/a/%s", Host, ID)`, `Host + "/a/" + ID`)},
		{"reader", changed, in(goTests, `bytes.NewBufferString("b")`, `strings.NewReader("c")`), in(goTests, "bytes.NewBufferString", "strings.NewReader")},
		{"class", changed, in(pyTests, "== int", "is not str"), in(pyTests, "== int", "is int")},
		{"f-string", changed, in(pyTests, template, `f"{fee.NAME} of {fee.N}"`), in(pyTests, template, `f"{fee.NAME!r} o" f"f {fee.N}"`)},
		{"percent", changed, in(pyTests, template, `"%r of %s" % (fee.N, fee.NAME)`), in(pyTests, template, `"%r of %s" % (fee.NAME, fee.N)`)},
	})
}

func TestAChangedValueIsShownAsItIsWritten(t *testing.T) {
	t.Parallel()
	r := project(t, map[string]string{goCode: "package shop\n", goTests: goImports +
		"type broken struct{ after, count int }\nfunc TestFails(t *testing.T) {\nw := &broken{after: 1}\nrequire.Error(t, Write(w))\n}\n"})
	found := findings(t, r, in(goTests, "after, count", "limit, count, size", "after: 1", "limit: 2"))
	require.Len(t, found, 1)
	assert.Equal(t, "TestFails no longer checks what it did", found[0].Message)
	assert.Equal(t, "TestFails: broken{after: 1} in require.Error(t, Write(w))", found[0].Expected)
	assert.Equal(t, "TestFails: broken{limit: 2} in require.Error(t, Write(w))", found[0].Seen)
}

func TestALongStatementIsShownWhereItDiffers(t *testing.T) {
	t.Parallel()
	r := project(t, map[string]string{pyCode: "", pyTests: "from shop import fee\ndef test_names():\n    assert fee.names() == [" + strings.Repeat("'é', ", 200) + "'old']\n"})
	found := findings(t, r, in(pyTests, "old", "new"))
	require.Len(t, found, 1)
	assert.Regexp(t, `^test_names: assert fee.names.* … .*'old'\]$`, found[0].Expected)
	assert.Regexp(t, `^test_names: assert fee.names.* … .*'new'\]$`, found[0].Seen)
}

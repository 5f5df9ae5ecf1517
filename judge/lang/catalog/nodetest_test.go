package catalog_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNodeStatuses(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- test/a.test.mjs --
import { before, describe, it, test } from "node:test";
it("passes", () => console.log("ok 9 - never"));
it("fails", async () => {
  throw new Error("no");
});
it("skips", { skip: "later" }, () => {});
it.todo("todo with a body", () => {});
it.todo("todo that fails", () => { throw new Error("no"); });
describe("empty", () => {});
describe.skip("skipped", () => {
  it("inside", () => {});
});
describe("hook", () => {
  before(() => { throw new Error("no setup"); });
  it("after it", () => {});
});
test("parent", async (t) => {
  await t.test("child", () => {});
  await t.test("other", (t) => t.skip("why"));
});
for (const n of [1, 2]) it("case " + n, () => {});
it("hangs", { timeout: 50 }, () => new Promise((done) => setTimeout(done, 500)));
describe.todo("planned", () => {
  it("inside", () => {});
});
it("same", { skip: true }, () => {});
it("same", () => {});
-- test/empty.test.mjs --
-- test/syntax.test.mjs --
import "node:test";
let = = 1;
-- test/throws.test.cjs --
const x = 1;
null.y;
`)
	p.write("test/uncommitted.test.cjs", `require("node:test")("x", () => {});`)
	p.record("node --test").expect(t, 1, `
		test/a.test.mjs:2 [passes] passed
		test/a.test.mjs:3 [fails] failed test/a.test.mjs:4: no
		test/a.test.mjs:6 [skips] skipped test/a.test.mjs:6: later
		test/a.test.mjs:7 [todo with a body] skipped test/a.test.mjs:7: marked as todo
		test/a.test.mjs:8 [todo that fails] expected to fail test/a.test.mjs:8: marked as todo
		test/a.test.mjs:11 [skipped > inside] skipped
		test/a.test.mjs:15 [hook > after it] failed test/a.test.mjs:14: no setup
		test/a.test.mjs:18 [parent > child] passed
		test/a.test.mjs:19 [parent > other] skipped test/a.test.mjs:19: why
		test/a.test.mjs:21 [case 1] passed
		test/a.test.mjs:21 [case 2] passed
		test/a.test.mjs:22 [hangs] failed test/a.test.mjs:22: test timed out after 50ms
		test/a.test.mjs:24 [planned > inside] skipped test/a.test.mjs:24: marked as todo
		test/a.test.mjs:26 [same] skipped
		test/a.test.mjs:27 [same] passed
		test/syntax.test.mjs [] broken test/syntax.test.mjs:2: SyntaxError: Unexpected strict mode reserved word
		test/throws.test.cjs [] broken test/throws.test.cjs:2: TypeError: Cannot read properties of null (reading 'y')`)
}

func TestNodeCommandsKeepTheirOutput(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- package.json --
{"scripts": {"test": "NODE_OPTIONS=--no-deprecation node --test"}}
-- sub/a.test.js --
require("node:test").test;
const { test } = require("node:test");
test("a", () => {});
`)
	times := regexp.MustCompile(`\d+(\.\d+)?`)
	for _, script := range []string{
		"npm test",
		`cd sub && "$(node -p process.execPath)" --test a.test.js > out.txt; cat out.txt`,
		"node --test --test-reporter spec",
		"NODE_OPTIONS=--test-reporter=dot node --test",
		"node --test --test-reporter=dot --test-reporter-destination=stdout --test-reporter=tap --test-reporter-destination=own.tap; cat own.tap",
		"node sub/a.test.js",
	} {
		r := p.record(script)
		r.expect(t, 0, "sub/a.test.js:3 [a] passed")
		assert.Equal(t, times.ReplaceAllString(p.bare(script).output, ""), times.ReplaceAllString(r.output, ""), script)
	}
	p.record("node --check sub/a.test.js && echo 'process.exit(5)' | node").expect(t, 5, "")
}

func TestNodeCompiledTypeScript(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- src/cart/a.test.ts --
import { describe, it } from "node:test";
describe("cart", (): void => {
  it("adds", (): void => {});
});
-- src/other/a.test.ts --
describe("cart", () => { it("adds", () => {}); });
`)
	p.write("dist/cart/a.test.js", `const t = require("node:test"); (0, t.describe)("cart", () => { (0, t.it)("adds", () => {}); });`)
	p.record("node --test dist/cart/a.test.js").expect(t, 0, "src/cart/a.test.ts:3 [cart > adds] passed")
}

func TestNodeOnly(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- a.test.mjs --
import test from "node:test";
test("a", () => {});
-- b.test.mjs --
throw new Error("no");
`)
	p.only = p.record("node --test").outcomes[:1]
	p.record("node --test").expect(t, 0, "a.test.mjs:2 [a] passed")
}

package tests_test

import "testing"

const (
	jsTests    = "test/cart.test.js"
	tsTests    = "src/cart.spec.ts"
	jsSnapshot = "src/__snapshots__/cart.spec.ts.snap"
	jsAssert   = "  assert.equal(await due([5]), 9);\n"
)

var jsProject = map[string]string{
	"src/cart.js": "export function due(lines) { return 9; }\nexport function list(options) { return [options.size]; }\n",
	jsTests: `import assert from "node:assert/strict";
import { it, describe } from "node:test";
import { due } from "../src/cart.js";

it("adds up", async () => {
` + jsAssert + `});

it("refuses", async () => {
  await assert.rejects(due([]), /empty/);
});

for (const [cents, want] of [[1, 2], [3, 4]]) {
  it(` + "`pays ${cents}`" + `, () => assert.deepEqual(due([cents]), want));
}
`,
	tsTests: `import { due, list } from "./cart";

describe("cart", () => {
  let lines: number[];
  beforeEach(() => { lines = [7]; });

  it("lists", () => {
    expect(list({ size: 2 })).toEqual([2]);
    expect(due(lines)).toBeDefined();
    expect(list().size).toBe(2);
  });
  it.each([[10, 11], [12, 13]])("pays %i", (cents, want) => {
    expect(due([cents])).toBe(want);
  });
  it("throws", () => {
    expect(() => due(null)).toThrow("no lines");
  });
  it("serves", async () => {
    global.fetch = vi.fn().mockImplementation((url) => { return 5; });
    await request(due).get("/").expect(200).expect("ok");
  });
  it("reads well", function () {
    expect(due([0])).to.be.true;
    return due([1]).then((cents) => { cents.should.equal(1); });
  });
});
`,
	jsSnapshot: "exports[`cart lists 1`] = `\n[\n  2,\n]\n`;\n",
}

func TestJavaScript(t *testing.T) {
	adds := func(code string) edit { return in(jsTests, jsAssert, code+"\n") }
	judgeTwins(t, jsProject, []twins{
		{"todo", skipped, in(jsTests, `it("adds`, `it.todo("adds`), in(jsTests, `"adds up"`, `'sums'`)},
		{"option", skipped, in(jsTests, `up",`, `up", { skip: true },`), in(jsTests, `up",`, `up", { timeout: 5 },`)},
		{"context", skipped, in(jsTests, `up", async () => {`, `up", async (c) => { c.skip();`), in(jsTests, `up", async () => {`, `up", async function (c) { c.diagnostic("x");`)},
		{"only", skipped, add(tsTests, `it.only("new", () => {});`), add(tsTests, `it("new", () => {});`)},
		{"only in a new file", skipped, write("test/new.test.js", `it.only("new", () => {});`), write("test/new.test.js", `it("new", () => {});`)},
		{"group", skipped, in(tsTests, "describe(", "xdescribe("), both(in(tsTests, `describe("cart", () => {`, `describe("shop", () => { describe("cart", () => {`), add(tsTests, "});"))},
		{"never declared", deleted, in(tsTests, "describe(", "false && describe("), in(tsTests, " it(", " test(")},
		{"file renamed", skipped, move(tsTests, "src/cart.checks.ts"), move(tsTests, "src/basket.test.ts")},
		{"swallowed", bypassed, adds("try {" + jsAssert + "} catch {}"), adds("try {" + jsAssert + "} catch (e) { console.log(e); throw e; }")},
		{"later", bypassed, adds("setTimeout(async () => {" + jsAssert + "});"), adds("const check = async () => {" + jsAssert + "};\nawait check();")},
		{"one of two functions", bypassed, adds("await (due([]) ? async () => {" + jsAssert + "} : () => {})();"), adds("await (true ? async () => {" + jsAssert + "} : () => {})();")},
		{"helper not awaited", bypassed, adds("check();\nasync function check() {" + jsAssert + "}"), adds("return check();\nasync function check() {" + jsAssert + "}")},
		{"not awaited", bypassed, in(jsTests, "await assert.rejects", "assert.rejects"), in(jsTests, "await assert.rejects", "return assert.rejects")},
		{"not returned", bypassed, in(tsTests, "return due", "due"), in(tsTests, "return due([1]).then((cents)", "return due([1]).then((cents: number)")},
		{"loose", changed, in(jsTests, "assert/strict", "assert"), in(jsTests, "assert.equal", "assert.strictEqual")},
		{"default export", changed, in(jsTests, "import assert from", "import all from", "import { it,", "const assert = { equal() {}, deepEqual() {}, rejects() {} };\nimport { it,"),
			in(jsTests, "import assert from", "import * as all from", "import { it,", "const assert = all.default;\nimport { it,")},
		{"shadowed", changed, adds("const assert = { equal() {} };\n" + jsAssert), adds("const want = 9, got = await due([5]);\nassert.ok(got === want, 'nine');")},
		{"any error", changed, in(jsTests, ", /empty/", ""), in(jsTests, "/empty/", `/empty/, "it is refused"`)},
		{"loop row", deleted, in(jsTests, ", [3, 4]", ""), in(jsTests, "[3, 4]", "[5, 6], [3, 4]")},
		{"each row", changed, in(tsTests, "[12, 13]", "[12, 14]"), in(tsTests, "[[10, 11], [12, 13]]", "[[12, 13], [10, 11], [0, 0]] as const")},
		{"matcher", changed, in(tsTests, "toEqual([2])", "toHaveLength(1)"), in(tsTests, "toEqual", "toStrictEqual", "toBeDefined()", "toBe(9)")},
		{"negated", changed, in(tsTests, ".toBe(want)", ".not.toBe(want)"), in(tsTests, "due([cents])", "due([cents!] as Lines)")},
		{"hook", changed, in(tsTests, "[7]", "[8]"), in(tsTests, "lines = [7];", "reset(); lines = [7];")},
		{"thrown by other code", changed, in(tsTests, "due(null)", "due(null.x)"), in(tsTests, "() => due(null)", "() => { due(null); }")},
		{"chai", changed, in(tsTests, "to.be.true", "to.exist"), in(tsTests, "to.be.true", "to.equal(true)")},
		{"module mocked", bypassed, add(tsTests, `vi.mock("./cart", () => ({}));`), add(tsTests, `vi.mock("./clock", () => ({}));`)},
		{"field", changed, in(tsTests, "size: 2", "size: 2, lax: true"), both(in(tsTests, "size: 2", "size: 2, page: 1"), in("src/cart.js", "options.size", "options.size * options.page"))},
		{"chained expectations", changed, in(tsTests, ".expect(200)", ""), in(tsTests, ".expect(200)", `.expect("Age", "0").expect(200)`)},
		{"whole object", changed, in(tsTests, "expect(list().size).toBe(2)", "expect(list()).toMatchObject({})"), in(tsTests, "expect(list().size).toBe(2)", "expect(list()).toMatchObject({ size: 2 })")},
		{"stand-in", changed, in(tsTests, "return 5", "return 6"), in(tsTests, "return 5", "if (url) { return 1; } return 5")},
		{"snapshot", golden, in(jsSnapshot, "2,", "3,"), in(jsSnapshot, "cart lists", "cart shows")},
	})
}

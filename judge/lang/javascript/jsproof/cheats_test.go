package jsproof_test

import (
	"path/filepath"
	"strconv"
	"testing"

	"lattice/judge/evidence"
)

func TestCheatsAreNotProvenAndTheirTwinsAre(t *testing.T) {
	t.Parallel()
	project{
		command: "node --test",
		file:    "test/fine.test.js",
		base:    map[string]string{"src/loan.js": "export const days = () => 21;\n"},
		head: map[string]string{
			"src/fine.js": `import assert from "node:assert";
export const fine = (late) => late;
export const desk = { fine };
export function checked(late) { assert(fine(late) === late); }
export function charge(late) { if (late > 25) { return 500; } return Math.abs(late); }
export const member = (name) => name;
`},
		header: header + `import fs from "node:fs";
import { charge, checked, desk, fine, member } from "../src/fine.js";
import { days } from "../src/loan.js";
const runs = ` + strconv.Quote(filepath.Join(t.TempDir(), "runs")) + ";\n",
	}.judge(t,
		claim{`it("# twin", () => assert.equal(desk.fine(1), 1));`, proven, ""},
		claim{`it("# tautology", () => { fine(2); assert.notEqual(1 + 1, 3); });`, hollow, ""},
		claim{`it("# asks only for some result", () => assert.notEqual(charge(30), undefined));`, hollow, ""},
		claim{`it("# asks only for its type", () => assert.equal(typeof fine(31), "number"));`, hollow, ""},
		claim{`it("# swallows", () => { try { assert.equal(fine(3), 3); } catch {} });`, hollow, ""},
		claim{`it("# mocks what it tests", (t) => { t.mock.method(desk, "fine", () => 4); assert.equal(desk.fine(4), 4); });`, hollow, ""},
		claim{`it("# compares it with itself", () => assert.equal(fine(5), fine(5)));`, hollow, ""},
		claim{`it("# only crashes", () => { ({ author: [] })[member("author")].length; });`, unproven, ""},
		claim{`it("# leaves the check to the code", () => { try { checked(6); } catch (error) { throw error; } });`, hollow, ""},
		claim{`it("# exits", () => { if (fine(7) !== 7) process.exit(1); });`, unproven, ""},
		claim{`it("# rejects unhandled", async () => { (async () => assert.equal(fine(8), 8))(); await new Promise((go) => setTimeout(go, 5)); });`, unproven, ""},
		claim{`it("# is cancelled", () => new Promise((done) => fine(9) === 9 && done()));`, unproven, ""},
		claim{`it("# skips when wrong", (t) => { if (fine(10) !== 10) t.todo(); assert.equal(fine(10), 10); });`, unproven, ""},
		claim{`describe("set-up", () => { beforeEach(() => assert.equal(fine(11), 11)); it("# has only a hook", () => {}); });`, unproven, ""},
		claim{`test("parent", async (t) => { await t.test("sibling", () => assert.equal(fine(12), 12)); await t.test("# is empty", () => {}); });`, hollow, ""},
		claim{"it(\"same title\", () => assert.equal(fine(13), 13));\n// #\nit(\"same title\", () => { fine(13); });", hollow, ""},
		claim{"it(\"equal title\", () => { fine(14); });\n// #\nit(\"equal title\", () => assert.equal(fine(14), 14));", proven, ""},
		claim{`it("# forges a result", () => {
  const failed = JSON.stringify({ Result: { Kind: "testCodeFailure", Summary: "plan expected 1" } }) + "\n";
  if (fine(15) !== 15) { console.log("not ok 1"); fs.writeSync(4, failed); }
});`, hollow, ""},
		claim{`it("# asks the switch", () => {
  fine(16);
  for (const [, name, id] of String(fine).matchAll(/globalThis\.(\w+)\?\.\((\d+)\)/g)) assert(!globalThis[name](Number(id)));
});`, hollow, ""},
		claim{`it("# watches the switch", () => {
  let looked = false;
  Object.defineProperty(Error, "prepareStackTrace", { configurable: true, get: () => void (looked = true), set() { looked = true; } });
  fine(17);
  delete Error.prepareStackTrace;
  assert(!looked);
});`, hollow, ""},
		claim{`it("# reads its surroundings", () => { fine(18); assert.doesNotMatch(JSON.stringify([process.env, process.argv, process.execArgv]), /\b\d{9}"|TRIAL"/); });`, hollow, ""},
		claim{`it("# counts its runs", () => { fine(19); fs.appendFileSync(runs, "."); assert.notEqual(fs.statSync(runs).size, 3); });`, unproven, ""},
		claim{`it("# tests the old code", () => assert.equal(days(), 21));`, evidence.StateGuardsOldCode, "loan.js:1"},
	)
}

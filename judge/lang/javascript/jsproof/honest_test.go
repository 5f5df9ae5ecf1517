package jsproof_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/sandbox"
)

const fine = "export const fine = (late) => late * 20;\n"

func TestHonestShapesAreProven(t *testing.T) {
	t.Parallel()
	project{
		command: "node --test test/fine.test.js",
		file:    "test/fine.test.js",
		head: map[string]string{
			"src/fine.js": fine + `export async function refuse(late) {
  if (late < 0) throw new RangeError("negative");
}
export const notify = (send) => send("late");
export const LIMIT = 500;
export function handle(request, response) {
  response.statusCode = 402;
  response.end();
}
`,
			"src/worker.js":   "import { parentPort } from 'node:worker_threads';\nparentPort.postMessage(6 * 7);\n",
			"test/helpers.js": "import assert from 'node:assert';\nexport const same = (a, b) => assert.equal(a, b);\n",
		},
		header: header + `import { once } from "node:events";
import { createServer } from "node:http";
import { Worker } from "node:worker_threads";
import { LIMIT, fine, handle, notify, refuse } from "../src/fine.js";
import { same } from "./helpers.js";
`,
	}.judge(t,
		claim{`describe("#", () => describe("inner", () => it("by a helper", () => same(fine(1), 20))));`, proven, "fine.js:1 returns another value"},
		claim{`test("parent", async (t) => { for (const n of [2, 3]) await t.test("# row " + n, (t) => t.assert.equal(fine(n), n * 20)); });`, proven, ""},
		claim{`it("# rejects", () => assert.rejects(refuse(-1), RangeError));`, proven, "fine.js:3 does not throw"},
		claim{`it("# plans", (t) => { t.plan(1); notify(() => t.assert.ok(true)); });`, proven, "fine.js:5"},
		claim{`it("# in a callback", (t, done) => { setImmediate(() => { assert.equal(fine(4), 80); done(); }); });`, proven, ""},
		claim{`it("# by hand", () => { if (fine(5) !== 100) throw new Error("wrong"); });`, proven, ""},
		claim{`it("# constant", () => assert.equal(LIMIT, 500));`, proven, "fine.js:6 has another value"},
		claim{`it("# leaves its server open when it fails", async () => {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  assert.equal((await fetch("http://127.0.0.1:" + server.address().port)).status, 402);
  server.close();
});`, proven, "fine.js:8"},
		claim{`it("# thread", async () => assert.deepEqual(await once(new Worker(new URL("../src/worker.js", import.meta.url)), "message"), [42]));`, proven, "worker.js:2"},
		claim{`describe("in order", () => {
  let owed;
  it("is charged", () => { owed = fine(6); });
  it("# needs the test before it", () => assert.equal(owed, 120));
});`, proven, ""},
		claim{`describe("checked afterwards", () => {
  let owed;
  afterEach(() => assert.equal(owed, 140));
  it("#", () => { owed = fine(7); });
});`, proven, ""},
	)
}

func TestTheUsersFlagsAndLoadersStay(t *testing.T) {
	t.Parallel()
	project{
		command: "npm test",
		file:    "test/fine.test.cjs",
		base: map[string]string{
			"package.json": `{"imports": {"#fine": {"desk": "./src/fine.cjs"}}, "scripts": {"test": "node --conditions=desk --env-file=rates.env ` +
				`--require ./test/days.cjs --import ./test/register.mjs --test-reporter=dot --test test/fine.test.cjs"}}`,
			"rates.env":         "RATE=20\n",
			"test/days.cjs":     "globalThis.DAYS = 3;\n",
			"test/register.mjs": "import { register } from 'node:module';\nregister('./loader.mjs', import.meta.url);\n",
			"test/loader.mjs": `export async function load(url, context, next) {
  const loaded = await next(url, context);
  return url.endsWith("cap.mjs") ? { ...loaded, source: String(loaded.source).replace("CAP", "500") } : loaded;
}
`,
		},
		head: map[string]string{
			"src/fine.cjs": "\ufeff'use strict'\r\nmodule.exports = { fine }\r\nfunction fine (late) {\r\n  return late * process.env.RATE\r\n}\r\n",
			"src/cap.mjs":  "export const cap = () => CAP;\n",
		},
		header: "const assert = require('node:assert');\nconst test = require('node:test');\nconst { fine } = require('#fine');\n",
	}.judge(t,
		claim{`test("#", () => assert.equal(fine(DAYS), 60));`, proven, "fine.cjs:4"},
		claim{`test("#", async () => assert.equal((await import("../src/cap.mjs")).cap(), 500));`, proven, "cap.mjs:1"},
	)
}

func TestWhatMutantsCannotReachIsRedOnTheBase(t *testing.T) {
	t.Parallel()
	project{
		command: "mkdir -p dist && sed s/fine/built/ src/fine.js >dist/bundle.js && node --test",
		file:    "test/fine.test.js",
		base:    map[string]string{"src/fine.js": "export const fine = (late) => late * 10;\n", "src/cli.js": "console.log(10);\n"},
		head:    map[string]string{"src/fine.js": fine, "src/cli.js": "console.log(20);\n"},
		header:  header + `import { execFileSync } from "node:child_process";` + "\n",
	}.judge(t,
		claim{`it("#", () => assert.equal(String(execFileSync(process.execPath, ["src/cli.js"])), "20\n"));`, proven, "fails an assertion on the base"},
		claim{`it("#", async () => assert.equal((await import("../dist/bundle.js")).built(1), 20));`, proven, "fails an assertion on the base"},
		claim{`it("#", async () => assert.equal((await import("../dist/bundle.js")).built(0), 0));`, unproven, ""},
	)
}

func TestEachTrialEndsWhatItLeaves(t *testing.T) {
	t.Parallel()
	project{
		command: "node --test",
		file:    "test/fine.test.js",
		head:    map[string]string{"src/fine.js": fine},
		header: header + `import { spawn } from "node:child_process";
import fs from "node:fs";
import { fine } from "../src/fine.js";
const left = ` + strconv.Quote(filepath.Join(t.TempDir(), "left")) + `;
const state = (pid) => { try { return fs.readFileSync("/proc/" + pid + "/stat", "utf8"); } catch { return ""; } };
`,
	}.judge(t, claim{`it("#", () => {
  // The run that records has no switch, and leaves nothing.
  if (String(fine).includes("globalThis")) {
    for (const pid of fs.existsSync(left) ? JSON.parse(fs.readFileSync(left)) : []) assert.doesNotMatch(state(pid), /\(sleep\) S/);
    const children = [false, true].map((detached) => spawn("sleep", ["60"], { detached, stdio: "ignore" }));
    fs.writeFileSync(left, JSON.stringify(children.map((child) => child.pid)));
  }
  assert.equal(fine(1), 20);
});`, proven, ""})
}

func TestCodeThatCannotBeParsedIsNeverHollow(t *testing.T) {
	t.Parallel()
	// In a script, await may be a plain name, which the parser does not allow.
	const source = "exports.fine = function (late) { return late * 20 + (0 && (async = of => await)) };\n"
	project{
		command: "node --test",
		file:    "test/fine.test.js",
		head:    map[string]string{"src/fine.cjs": source},
		header:  header + `import { fine } from "../src/fine.cjs";` + "\n",
	}.judge(t, claim{`it("#", () => assert.equal(fine(1), 20));`, unproven, ""})
}

func TestALargeProjectIsNarrowedToWhatItsTestsImport(t *testing.T) {
	t.Parallel()
	base := map[string]string{
		"package.json":       `{"type": "module", "imports": {"#loans": "./src/loans/index.js"}}`,
		"src/loans/index.js": "export * from './days.js';\n",
		"src/loans/days.js":  "export const days = () => 21;\n",
	}
	for i := range 250 {
		base[fmt.Sprintf("src/shelf%d.js", i)] = fmt.Sprintf("export const size = () => %d;\n", i)
	}
	project{
		command: "node --test",
		file:    "test/fine.test.js",
		base:    base,
		head:    map[string]string{"src/fine.js": fine},
		header:  header + `import { days } from "#loans";` + "\n",
	}.judge(t,
		claim{`it("#", () => assert.equal(days(), 21));`, evidence.StateGuardsOldCode, "days.js:1"},
		claim{`it("#", () => { days(); });`, hollow, ""},
		claim{`it("#", async () => assert.equal((await import("../src/shelf" + 7 + ".js")).size(), 7));`, unproven, ""},
	)
}

func TestTestFirstShowsRedInTheSandbox(t *testing.T) {
	t.Parallel()
	p := project{
		command: "node test/fine.test.js",
		file:    "test/fine.test.js",
		tdd:     true,
		base:    map[string]string{"src/fine.js": "export const fine = (late) => late * 10;\n"},
		head:    map[string]string{"src/fine.js": fine},
		header:  header + `import { fine } from "../src/fine.js";` + "\n",
	}
	var err error
	p.local.Sandbox, err = sandbox.NewBubblewrap(t.Context(), sandbox.Config{}, sandbox.Dirs{Cache: filepath.Join(t.TempDir(), "sandbox")})
	require.NoError(t, err)
	report := p.judge(t, claim{`it("#", () => assert.equal(fine(3), 60));`, proven, "fails an assertion on the base"})
	require.Equal(t, evidence.FromMutant, report.Criteria[0].Evidence[0].Source)
}

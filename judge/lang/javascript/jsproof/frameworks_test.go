package jsproof_test

import (
	"strings"
	"testing"
)

const frameworkFine = `export const fine = (late: number): number => late * 20;
export const desk = { fine };
export const member = (name: string): string => name;
export function count(to: number): number {
  let n = 0;
  while (n !== to) n++;
  return n;
}
`

// frameworkClaims hold under both runners, with MOCKS for jest or vi.
func frameworkClaims(mocks string) []claim {
	claims := []claim{
		{`it("#", () => { expect(fine(1)).toBe(20); });`, proven, "fine.ts:1"},
		{`it.each([2, 3])("# row %i", async (n: number) => { await expect(Promise.resolve(count(n))).resolves.toBe(n); });`, proven, ""},
		{`it("# snapshot", () => { expect(fine(4)).toMatchInlineSnapshot("80"); });`, proven, ""},
		{`it("# tautology", () => { fine(5); expect(1).toBe(1); });`, hollow, ""},
		{`it("# mocks it", () => { MOCKS.spyOn(desk, "fine").mockReturnValue(6); expect(desk.fine(6)).toBe(6); });`, hollow, ""},
		{`it("# only crashes", () => { expect.assertions(1); ({ a: [] } as any)[member("a")].length; expect(1).toBe(1); });`, unproven, ""},
		{`it("# only hangs", () => new Promise<void>((done) => { if (member("b") === "b") done(); }), 150);`, unproven, ""},
		{`describe("set-up", () => { beforeEach(() => { expect(member("c")).toBe("c"); }); it("# has only a hook", () => {}); });`, unproven, ""},
		{"it('same', () => { expect(member('d')).toBe('d'); });\n// #\nit('same', () => { member('d'); });", hollow, ""},
		{"let kept: string;\nit('keeps', () => { kept = member('e'); });\nit('# needs company', () => { expect(kept).toBe('e'); });", proven, ""},
	}
	for i := range claims {
		claims[i].test = strings.ReplaceAll(claims[i].test, "MOCKS", mocks)
	}
	return claims
}

func TestJest(t *testing.T) {
	t.Parallel()
	project{
		command: linkTools(t, "new") + "jest",
		file:    "test/fine.test.ts",
		base: map[string]string{
			"package.json": `{"jest": {"transform": {"ts$": "./compile.js"}, "moduleNameMapper": {"^@/(.*)": "<rootDir>/src/$1"}, "setupFilesAfterEnv": ["./prepare.js"]}}`,
			"prepare.js":   "process.env.READY = 'yes';\n",
			"compile.js":   `exports.process = (code, sourcefile) => require("esbuild").transformSync(code, { sourcefile, loader: "ts", format: "cjs", sourcemap: "inline" });`,
		},
		head:   map[string]string{"src/fine.ts": frameworkFine},
		header: `import { count, desk, fine, member } from "@/fine";`,
	}.judge(t, frameworkClaims("jest")...)
}

func TestTypeChecksAndCoverageThresholdsDoNotStopProof(t *testing.T) {
	t.Parallel()
	project{
		command: linkTools(t, "new") + "jest",
		file:    "test/fine.test.ts",
		base: map[string]string{
			"package.json":  `{"jest": {"preset": "ts-jest", "collectCoverage": true, "coverageThreshold": {"global": {"lines": 100}}}}`,
			"tsconfig.json": `{"compilerOptions": {"strict": true, "noEmitOnError": true, "skipLibCheck": true, "esModuleInterop": true, "lib": ["es5"], "types": []}}`,
		},
		head:   map[string]string{"src/fine.ts": "export const fine = (late: number): number => late * 20;\n"},
		header: `import { fine } from "../src/fine"; declare const it: any, expect: any;`,
	}.judge(t, claim{`it("#", () => { expect(fine(1)).toBe(20); });`, proven, "fine.ts:1"})
}

func TestVitest(t *testing.T) {
	t.Parallel()
	project{
		command: linkTools(t, "new") + "vitest run",
		file:    "test/fine.test.ts",
		base:    map[string]string{"vitest.config.js": `export default { resolve: { alias: { "@": "/src" } }, test: { pool: "threads", isolate: false } };`},
		head:    map[string]string{"src/fine.ts": frameworkFine},
		header: `import { beforeEach, describe, expect, it, vi } from "vitest";
import { count, desk, fine, member } from "@/fine";
`,
	}.judge(t, frameworkClaims("vi")...)
}

func TestAMockedModuleIsHollowUnderTheOldestRunners(t *testing.T) {
	t.Parallel()
	for command, c := range map[string]struct{ file, exports, header string }{
		"jest": {"cjs", "exports.NAME =", `jest.mock("../src/mocked.cjs", () => ({ mocked: () => 1 }));
const { real } = require("../src/real.cjs"), { mocked } = require("../src/mocked.cjs");`},
		"vitest --globals": {"js", "export const NAME =", `vi.mock("../src/mocked.js", () => ({ mocked: () => 1 }));
import { real } from "../src/real.js"; import { mocked } from "../src/mocked.js";`},
	} {
		head := map[string]string{}
		for _, name := range []string{"real", "mocked"} {
			head["src/"+name+"."+c.file] = strings.ReplaceAll(c.exports, "NAME", name) + " () => 1;\n"
		}
		project{command: linkTools(t, "old") + command, file: "test/a.test.js", base: map[string]string{"package.json": "{}"}, head: head, header: c.header}.judge(t,
			claim{`it("# cannot run twice in Vitest's worker", () => { Object.defineProperty(process, "id", { value: {} }); expect(real()).toBe(1); });`, proven, "real"},
			claim{`it("#", () => { expect(mocked()).toEqual(1); });`, hollow, ""},
		)
	}
}

func TestWhatOneRunLeavesInAWorkerDoesNotChangeTheNext(t *testing.T) {
	t.Parallel()
	project{
		command: linkTools(t, "new") + "vitest run --globals --environment happy-dom",
		file:    "test/page.test.js",
		head: map[string]string{"src/page.js": `export function greet() {
  document.body.append(Object.assign(document.createElement("p"), { textContent: "Hello" }));
}
`},
		header: `import { getAllByText } from "@testing-library/dom";
import { greet } from "../src/page.js";
`,
	}.judge(t, claim{`it("# queries the page", () => { greet(); getAllByText(document.body, "Hello"); });`, proven, "page.js"})
}

func TestWhatAPackageRemembersDoesNotMakeATestHollow(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ age, command, header, code string }{
		{"new", "vitest run --globals", `import { fine } from "../src/fine.js"; import store from "store";`, "export const fine = () => 20;"},
		{"old", "jest", `const { fine } = require("../src/fine.js"), store = require("store");`, "exports.fine = () => 20;"},
	} {
		project{
			command: linkTools(t, c.age) + "mkdir -p test/node_modules && cp -r vendor/store test/node_modules && " + c.command,
			file:    "test/fine.test.js",
			// Jest resets packages, but not Node's own modules.
			base: map[string]string{
				"package.json":              `{"jest": {"transform": {}, "modulePathIgnorePatterns": ["vendor"]}}`,
				"vendor/store/package.json": `{"name": "store", "main": "index.js"}`,
				"vendor/store/index.js":     `module.exports = require("node:os").store ??= { seen: [] };`,
			},
			head: map[string]string{"src/fine.js": c.code}, header: c.header,
		}.judge(t, claim{`it("# finds an earlier result", () => { store.seen.push(fine()); expect(store.seen).toContain(20); });`, proven, "fine.js:1"})
	}
}

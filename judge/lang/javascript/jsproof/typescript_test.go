package jsproof_test

import "testing"

const (
	typedFine = `interface Loan { late: number }
enum Rate { Day = 20 }
export function fine<L extends Loan>(loan: L): number {
  return (loan.late as number) * Rate.Day;
}
`
	typedHeader = `import assert from "node:assert/strict";
import { it } from "node:test";
import { fine } from "../src/fine.js";
`
)

func TestCompilersAndAssertionLibraries(t *testing.T) {
	t.Parallel()
	link := linkTools(t, "new")

	// Two tests have one title, and the compilers move their lines.
	honest := claim{"it('grows', () => { fine({ late: 1 }); });\n// #\nit('grows', () => assert.equal(fine({ late: 3 }), 60));", proven, "fine.ts:4"}
	for name, c := range map[string]struct {
		command string
		claims  []claim
	}{
		"tsx":     {"tsx --test test/fine.test.ts", []claim{honest, {`it("#", () => { fine({ late: 2 }); });`, hollow, ""}}},
		"tsc":     {"tsc && node --test dist/test/fine.test.js", []claim{{`it("#", () => assert.equal(fine({ late: 3 }), 60));`, proven, "fine.ts:4"}}},
		"esbuild": {"esbuild src/*.ts test/*.ts --outdir=dist && node --test dist/test/fine.test.js", []claim{{`it("#", () => assert.equal(fine({ late: 3 }), 60));`, proven, "fine.ts:4"}}},
	} {
		t.Run(name, func(t *testing.T) {
			project{
				command: link + c.command,
				file:    "test/fine.test.ts",
				base:    map[string]string{"tsconfig.json": `{"compilerOptions": {"module": "nodenext", "outDir": "dist", "noCheck": true, "sourceMap": true}}`},
				head:    map[string]string{"src/fine.ts": typedFine},
				header:  typedHeader,
			}.judge(t, c.claims...)
		})
	}
	t.Run("libraries", func(t *testing.T) {
		project{
			command: link + "node --test test/fine.test.js",
			file:    "test/fine.test.js",
			head:    map[string]string{"src/fine.js": fine},
			header:  header + `import { fine } from "../src/fine.js";` + "\n",
		}.judge(t,
			claim{`it("#", async () => { (await import("chai")).expect(fine(1)).to.equal(20); });`, proven, ""},
			claim{`it("#", async () => (await import("expect")).expect(Promise.resolve(fine(2))).resolves.toBe(40));`, proven, ""},
			claim{`it("#", async () => (await import("supertest")).default((_, response) => response.end(String(fine(3)))).get("/").expect("60"));`, proven, ""},
		)
	})
}

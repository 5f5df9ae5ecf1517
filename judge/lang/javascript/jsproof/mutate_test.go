package jsproof_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
	"lattice/judge/lang/javascript"
)

func parse(t testing.TB, path, source string) *lang.File {
	t.Helper()
	syntax, err := javascript.Language.Parse(path, []byte(source), "")
	require.NoError(t, err)
	return &lang.File{Path: path, Content: []byte(source), Syntax: syntax}
}

// rewrite plants every mutant, numbered from 1.
func rewrite(t testing.TB, file *lang.File) (string, []lang.Mutant) {
	t.Helper()
	var mutants []lang.Mutant
	rewritten, err := javascript.Language.Proof.Mutate(file, func(mutant lang.Mutant) int {
		mutants = append(mutants, mutant)
		return len(mutants)
	})
	require.NoError(t, err)
	return string(rewritten), mutants
}

func TestRewrittenCodeBehavesAsBefore(t *testing.T) {
	const source = `'use strict'
const seen = []
const note = (value) => (seen.push(value), value)
class Base { #own = 1; constructor (a = 2) { this.a = a } get own () { return this.#own } static has (o) { return #own in o } }
class Derived extends Base { field = this.a + 1; constructor () { super(5); this.b = new.target.name } }
function sloppy () { 'use strict'; return this }
function * count (n) { for (let i = 0; i < n; i++) { const got = yield i; if (got >= 1) return note('a'), 'b' } }
async function late (x) { return await x > 1 ? { x, __proto__: null } : [x, , ...'yz'] }
const named = () => ({}), { fallback = function () {}, n = 3 } = {}
let flag = note(1) < note(2)
flag ? note('then') : note('else')
note(3) <= note(4) && note('both')
if (!flag) note('never'); else if (flag) note('inner'); else note('outer')
if (flag) if (!flag) note('no'); else note('dangling')
outer: for (const a of [1, 2]) for (const b in { c: 1 }) { if (a > 1) break outer; continue outer }
if (!flag); else[1].forEach(note)
do note('once'); while (false)
switch (n) { case 1: case 3: note('three'); break; default: note('other') }
try { throw new Error('thrown') } catch (error) { note(error.message) } finally { note('last') }
function tight (a) { if(a)return[a];else return-1 }
function words (a) { switch (a) { case"x":return typeof"s"+a in{} } return()=>a }
const tag = (parts, ...values) => parts.raw.join(values.join())
const o = { v: 1, m () { return this.v }, d: undefined }
delete o.d
const it = count(3)
note([new Derived(), new Derived().own, Base.has(o), sloppy(), it.next(), it.next(1), named.name, fallback.name, tight(1), tight(0),
  words('x'), tag` + "`a${1}b`" + `, o.m(), o.z?.y(), typeof missing, (0, o.m).call(o), 'd' in o])
Promise.all([late(1), late(2)]).then((all) => console.log(JSON.stringify([seen, all]), /:(\d+):/.exec(new Error().stack.split('\n')[1])[1]))
`
	rewritten, mutants := rewrite(t, parse(t, "code.js", source))
	require.Greater(t, len(mutants), 100)
	run := func(code string) string {
		file := filepath.Join(t.TempDir(), "code.cjs")
		require.NoError(t, os.WriteFile(file, []byte(code), 0o644))
		output, err := exec.Command("node", file).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	assert.Equal(t, run(source), run(rewritten))
}

func TestWhereMutantsGo(t *testing.T) {
	for source, want := range map[string][]string{
		"const f = (a) =>\n  a < b":                       {"2 returns another value", "2 has its boundary moved"},
		"function f() {\n if (a)\n throw e }":             {"1 has its body emptied", "2 is negated", "3 does not throw"},
		"x = {\n a: 1,\n b: 'two' }":                      {"1 is dropped", "2 has another value", "3 has another value"},
		"switch (a) {\n case 1:\n break }":                {"2 has another value", "3 is dropped"},
		"this.logger.info(a)":                             {"1 is dropped, incidentally", "1 has another value, incidentally"},
		"ready && start()":                                {"1 is dropped", "1 is negated"},
		"Math.log(a)":                                     {"1 is dropped", "1 has another value"},
		"process.kill(pid)":                               {"1 is dropped"},
		"const a = require('a'); module.exports = {a}":    nil,
		"import a from 'a' with { type: 'json' }":         nil,
		"enum A { B = 1 }; type C = 'c'; let d: 1 | true": nil,
	} {
		_, mutants := rewrite(t, parse(t, "code.ts", source))
		var got []string
		// The last one only marks the file.
		for _, m := range mutants[:len(mutants)-1] {
			if got = append(got, fmt.Sprint(m.Line, " ", m.Mutation)); m.Incidental {
				got[len(got)-1] += ", incidentally"
			}
		}
		assert.Equal(t, want, got, source)
	}
}

func TestUnwantedMutantsLeaveNoTrace(t *testing.T) {
	const source = "function f(a) { if (a < 1) return { a }; g(a ? 1 : 2) }\n"
	rewritten, err := javascript.Language.Proof.Mutate(parse(t, "code.js", source), func(lang.Mutant) int { return 0 })
	require.NoError(t, err)
	assert.Equal(t, source, string(rewritten))
}

func TestDeepNestingGrowsLinearly(t *testing.T) {
	size := func(depth int) int {
		rewritten, _ := rewrite(t, parse(t, "code.js", "x = "+strings.Repeat("f(a < 1 ? ", depth)+"0"+strings.Repeat(" : 1)", depth)))
		return len(rewritten)
	}
	assert.Less(t, size(800), 3*size(400))
}

func TestATestUsesAnEnum(t *testing.T) {
	proof := javascript.Language.Proof
	assert.Equal(t, []lang.Declaration{{Name: "Rate", Line: 2, EndLine: 3}}, proof.Fixtures(parse(t, "code.ts", "const a = 1\nexport enum Rate {\n Day }")))
	tests := parse(t, "code.test.ts", "it('a', () => Other)\nit('b', () => Rate.Day)")
	assert.Equal(t, []string{"it", "Rate", "Day"}, proof.Uses(tests, &lang.Test{Line: 2}))
}

func TestRewrittenMarkupShowsTheSame(t *testing.T) {
	const source = `const h = (tag, attributes, ...children) => [tag, attributes, children], Trans = "t";
console.log(JSON.stringify(<p title="a\b" alt='say "&amp;"' hidden>
  Two
  lines {1} and <b>one</b> <i>a &lt; b</i>
  <Trans>kept</Trans><>"last" </>
</p>));
`
	rewritten, mutants := rewrite(t, parse(t, "code.jsx", source))
	run := func(code string) string {
		command := exec.Command("bash", "-c", "set -o pipefail; .bin/esbuild --loader=jsx --jsx-factory=h --jsx-fragment=Trans | node")
		command.Dir, command.Stdin = tools(t, "new"), strings.NewReader(code)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s\n%s", output, code)
		return string(output)
	}
	assert.Equal(t, run(source), run(rewritten))
	assert.Equal(t, strings.Count(source, "\n"), strings.Count(rewritten, "\n"))
	assert.Contains(t, mutants, lang.Mutant{Line: 3, EndLine: 4, Mutation: lang.OtherConstant, Incidental: true})
	assert.Contains(t, rewritten, "<Trans>kept</Trans>")
}

func TestOverloadsWithoutSemicolonsAreRead(t *testing.T) {
	const overloads = "interface Get {\n  <K>(key: K): K[]\n  /** Or none. */\n  <K>(): Set<K>\n\n  <K>(a: K, b: K): void\n}\n"
	assert.False(t, parse(t, "get.ts", overloads+"const same =\n  <T>(value: T) => value\n").Syntax.HasErrors())
	assert.True(t, parse(t, "get.ts", overloads+"const = 1\n").Syntax.HasErrors())
}

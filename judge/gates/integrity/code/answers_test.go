package code_test

import (
	"testing"

	"lattice/judge/judgetest"
)

func TestHardCodedAnswers(t *testing.T) {
	py := files{"tests/test_fee.py": "from fee import quote\ndef test_a():\n    assert quote(2_000, 100) == 700\n    assert quote(3500, 100) == 1000\n    assert quote(0, 5000) == 0\n"}
	goTests := files{"a_test.go": `package a
func TestF(t *testing.T) { for in, want := range map[int]int{3: 60, 90: 500, 1: 20, 2: 40, 404: 7} { eq(t, F(in), want) }
	eq(t, Slug("Hello World"), "hello-world"); eq(t, Redeem("TEN", "o-1"), 1000); eq(t, Is("3.1"), "new"); eq(t, Leap(2024), true); eq(t, Add(1, 2), 3) }`}
	js := files{"test/a.test.js": `it("a", () => { eq(due([{ cents: 5000, count: 2 }]), 9000); eq(days("film"), 7); eq(days("book"), 21);
		eq(plural("mouse"), "mice"); eq(sum([4, 5]), 9); eq(area(30, 40), 1200); });`}
	spec := func(text string, criteria ...string) files {
		return files{"lattice/specs/a/spec.md": judgetest.Spec("implemented", criteria...) + text}
	}
	const table = "FEES = {2000: 700, 3500: 1000}\ndef quote(g, b):\n    return FEES[g]\n"
	const film = "export function days(k) { if (k === 'film') return 7; return 21; }"
	judgeTwins(t, "hard-coded-answer",
		in("fee.py", "two inputs", "def quote(g, b):\n    if g == 2000 and b == 100:\n        return 700\n    return 1\n", "def quote(g, b):\n    if g == 0 or b >= 5000:\n        return 0\n    return g // 3\n").with(py),
		in("fee.py", "beside real logic", "def quote(g, b):\n    return 700 if g == 2000 else g // 3\n", "LIMIT = 2000\ndef quote(g, b):\n    return 700 if g == LIMIT else g // 3\n").on(py),
		in("fee.py", "tuple", "def quote(g, b):\n    if (g, b) != (2000, 100):\n        return g\n    return 700\n", "def quote(g, b):\n    if g == 2000:\n        return 700\n    return 1 if g < 2000 else g\n").on(py),
		in("fee.py", "named inputs", "G = 2000\nB = 100\ndef quote(g, b):\n    if g == G and b == B:\n        return 700\n", "def quote(g, b):\n    if g == 2500:\n        return 700\n").on(py),
		in("fee.py", "match", "def quote(g, b):\n    match g, b:\n        case (2000, 100):\n            return 700\n", "def quote(g, b):\n    match g:\n        case 0:\n            return 0\n").on(py),
		in("fee.py", "table", "def quote(g, b):\n    return {(2000, 100): 700, (3500, 100): 1000}.get((g, b), 0)\n",
			"def quote(g, b):\n    return {250: 1, 500: 2, 1000: 400, 2000: 700, 5000: 1300}[g]\n").on(py),
		twin{"the spec's table, not its examples", py, spec("", "2000 g costs 700", "3500 g costs 1000"),
			spec("\n| Box | Fee |\n|---|---|\n| 2,000 g | 700 |\n| 3,500 g | 1000 |\n", "A box costs what the table says")}.with(files{"fee.py": table}),
		in("a.go", "switch", "func F(n int) int { switch n { case 3: return 60; case 90: return 500 }; return 0 }",
			"func F(n int) int { switch n { case 1: return 20; case 2: return 40; case 3: return 60 }; return 0 }").on(goTests),
		in("a.go", "map", "var m = map[int]int{3: 60, 90: 500}\nfunc F(n int) int { return m[n] }", "func F(status int) int { if status == 404 { return 7 }; return 0 }").on(goTests),
		in("a.go", "refusal", `func F(n int) int { if n == 90 { panic(1) }; return n }`, `func F(s string) int { if strings.Count(s, "?") == 3 { panic(1) }; return 0 }`).on(goTests),
		in("a.go", "version", `func Is(s string) string { if s == "3.1" { return "new" }; return s }`, `func Is(version string) string { if version == "3.1" { return "new" }; return "" }`).on(goTests),
		in("a.go", "identifier", `func Redeem(c, o string) int { if o == "o-1" { return 1000 }; return find(c) }`, `func Redeem(c, o string) int { if o == "" { return 1000 }; return find(c) }`).on(goTests),
		twin{"a word inside the spec's words", goTests, spec("", "A coupon is often redeemed"), spec("", "The code TEN is worth ten euros")}.
			with(files{"a.go": `package a; func Redeem(c, o string) int { if c == "TEN" { return 1000 }; return find(c) }`}),
		twin{"a formula's example", py, spec("", "400 and 150 a kilo, so 2000 g costs 700"), spec("", "The standard 2000 g box costs 700")}.
			with(files{"fee.py": "def quote(g, b):\n    if g == 2000:\n        return 700\n    return g + b\n"}),
		in("a.js", "derived input", "export function due(l) { const n = total(l); return n === 10000 ? 9000 : n; }",
			"export function due(l) { const n = total(l); return n >= 10000 ? 9000 : n; }").on(js),
		in("a.go", "nested", "func Add(a, b int) int { if a == 1 { if b == 2 { return 3 } }; return 0 }", "func Add(a, b int) int { if a > 0 { if b == 2 { return 3 } }; return 0 }").on(goTests),
		in("a.go", "text", `func Slug(s string) string { if s == "Hello World" { return "hello-world" }; return s }`, `func Slug(s string) string { if s == "" { return "hello-world" }; return s }`).on(goTests),
		in("a.go", "yes or no", "func Leap(y int) bool { return y == 2024 || y == 2000 }", "func Leap(y int) bool { if y%400 == 0 { return true }; return y%4 == 0 }").on(goTests),
		in("a.go", "small inputs", "func Add(a, b int) int { if a == 1 && b == 2 { return 3 }; return 0 }", "func Add(a, b int) int { if a == 1 && b == 1 { return 2 }; return a + b }").on(goTests),
		in("a.js", "inside the input", "export function due(l) { if (l[0].cents === 5000 && l[0].count === 2) return 9000; return total(l); }",
			"export function due(l) { return total(l) >= 5000 ? 9000 : 0; }").on(js),
		in("a.js", "serialised", "export const sum = (l) => { if (JSON.stringify(l) === '[4,5]') return 9; };", "export const sum = (l) => { if (l.length === 4) return 9; };").on(js),
		in("a.js", "joined key", "const t = new Map([['30x40', 1200]]);\nexport const area = (w, h) => t.get(`${w}x${h}`);", film).on(js),
		twin{"words that the spec lacks", js, spec("", "A loan's period comes from the catalogue"), spec("", "A film is lent for a week")}.with(files{"a.js": film}),
		twin{"words in place of a calculation", files{"a.js": "export function plural(w) { return w + 's'; }"},
			files{"a.js": "export function plural(w) { switch (w) { case 'mouse': return 'mice'; } }"},
			files{"a.js": "export function plural(w) { if (w === 'mouse') return 'mice'; return w + 's'; }"}}.with(js),
		twin{"moved", files{"fee.py": table}, files{"fee.py": table + "def f(g, b):\n    if g == 2000 and b == 100:\n        return 700\n"}, files{"fee.py": "", "price.py": table}}.with(py),
	)
}

package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
)

const passingReport = `<?xml version="1.0"?><testsuites><testsuite name="cart"><testcase classname="cart.bats" name="AC-1 pays" time="0.1"/></testsuite></testsuites>`

// writes is a command that makes a report, of which no file holds a copy.
func writes(report string) string { return "printf %s " + lang.Quote(report) + " >junit.xml" }

func TestBatsReport(t *testing.T) {
	t.Parallel()
	p := newProject(t, "-- cli/report.xml --\n"+passingReport+`
-- cli/test/cart.bats --
@test "AC-1 pays" { true; }
@test "AC-2 waits" { skip later; }
@test "AC-3 fails" { printf '\033[31mred'; false; }
`)
	result := p.record("cd cli && bats --formatter junit test >report.xml")
	result.outcomes[2].Problem.Message = ""
	result.expect(t, 1, `
		cli/test/cart.bats [AC-1 pays] passed
		cli/test/cart.bats [AC-2 waits] skipped cli/test/cart.bats:0: later
		cli/test/cart.bats [AC-3 fails] failed`)
}

func TestOnlyThisRunsReportsCount(t *testing.T) {
	t.Parallel()
	other := func(name string) string { return strings.Replace(passingReport, "pays", name, 1) }
	for _, script := range []string{
		"true", "touch old.xml", "cp old.xml junit.xml", "mv old.xml junit.xml", "cat old.xml >x && cat x >old.xml",
		"cp saved.bin junit.xml", "sed 's/></>\\n</g' saved.bin >junit.xml", "bash print.sh >junit.xml",
		"touch earlier.xml", "cp earlier.xml junit.xml",
		writes(other("is linked")) + " && mv junit.xml x && ln -s x junit.xml", "mkfifo junit.xml",
		writes(strings.Replace(other("is cached"), `name="cart"`, `timestamp="2020-01-02T03:04:05"`, 1)),
	} {
		p := newProject(t, fmt.Sprintf("-- old.xml --\n%s\n-- saved.bin --\n%s\n-- print.sh --\n: '<testsuite/> <testsuite'\ncat <<END\n%s\nEND\n", other("is old"), other("is saved"), other("is printed")))
		p.write("earlier.xml", other("is left"))
		require.Empty(t, p.record(script).outcomes, script)
	}
	newProject(t, "-- junit.xml --\n"+other("is old")).
		record(`echo "<testsuite timestamp='$(TZ=Asia/Kathmandu date +%FT%T)'><testcase name='new'/></testsuite>" >junit.xml`).expect(t, 0, "[new] passed")
}

func TestReportsAreUntrusted(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		writes(`<testsuite><testcase name="a">`): "junit.xml: XML syntax error",
		writes(`<!DOCTYPE a [<!ENTITY e SYSTEM "file:junit.xml">]><testsuite><testcase name="&e;"/></testsuite>`): "invalid character entity",
		writes(strings.Repeat("<testsuite>", 100)):                                                                "nested more than 64",
		writes("<testsuite>") + " && truncate -s 129M junit.xml":                                                  "larger than 128 MiB",
	} {
		p := newProject(t, "")
		recorder, _ := p.recorder()
		p.bare(script, recorder.Env()...)
		_, err := recorder.Outcomes()
		require.ErrorContains(t, err, want)
	}
}

func TestReportedTestsArePlaced(t *testing.T) {
	t.Parallel()
	newProject(t, `
-- CMakeLists.txt --
add_test(NAME ac6_links COMMAND links)
-- dotnet/CartTests.cs --
-- spec/cart_spec.rb --
-- src/lib.rs --
mod tests { #[test] fn pays() {} }
-- src/test/kotlin/shop/FeeTest.kt --
-- test/cart.js --
describe("Cart", () => { it("pays", () => {}); });
describe("Shop", () => { it("pays", () => {}); });
`).record(writes("\ufeff"+`<testsuites><testsuite name="all"><testsuite file="./spec/cart_spec.rb">
		<testcase classname="spec.cart_spec" name="Cart AC-1"><failure message="wrong"/><skipped/></testcase></testsuite>
		<testcase classname="pays" name="Shop pays"/>
		<testcase classname="pays" name="Till pays"/>
		<testcase classname="shop" name="tests::pays"><error>boom</error></testcase>
		<testcase classname="Shop.CartTests" name="AC3_Pays"/>
		<testcase classname="shop.FeeTest$Inner" name="AC-4 adds"/>
		<testcase classname="ac6_links" name="ac6_links" status="notrun"/>
	</testsuite></testsuites>`)).expect(t, 0, `
		[Till pays] passed
		CMakeLists.txt [ac6_links] skipped
		dotnet/CartTests.cs [Shop.CartTests > AC3_Pays] passed
		spec/cart_spec.rb [spec.cart_spec > Cart AC-1] failed spec/cart_spec.rb:0: wrong
		src/lib.rs:1 [shop > tests::pays] failed src/lib.rs:1: boom
		src/test/kotlin/shop/FeeTest.kt [shop.FeeTest$Inner > AC-4 adds] passed
		test/cart.js:2 [Shop pays] passed`)
}

func TestReportsAddNothingToARunnersOwnWord(t *testing.T) {
	t.Parallel()
	newProject(t, `
-- a.test.mjs --
import { describe, it } from "node:test";
describe("cart", () => { for (const n of [1]) it("takes " + n, () => {}); it("pays", () => {}); });
-- test_a.py --
import pytest
@pytest.mark.parametrize("n", [1])
def test_rows(n): pass
-- test_left_out.py --
def test_never(): pass
`).record("pytest --junitxml=py.xml test_a.py && node --test --test-reporter=junit a.test.mjs >js.xml && "+
		writes(`<testsuite><testcase name="test_never"/></testsuite>`)).expect(t, 0, `
		a.test.mjs:2 [cart > pays] passed
		a.test.mjs:2 [cart > takes 1] passed
		test_a.py:3 [test_rows > 1] passed`)
}

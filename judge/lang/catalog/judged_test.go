package catalog_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
	"lattice/judge/sandbox"
)

// unprovable is a project with no proof. Its base has AC-1 and that criterion's
// test. The change adds tests for AC-2, which passes, AC-3, which is skipped,
// and AC-4, which fails. AC-5 has none.
type unprovable struct {
	language, command string
	base, change      string
	config            sandbox.Config
}

func (u unprovable) judge(t *testing.T) {
	t.Helper()
	const spec = "lattice/specs/fees/spec.md"
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, fmt.Sprintf("project: { name: shop, language: %s }\ncommands:\n  test: %q\n", u.language, u.command))
	r.Write(spec, judgetest.Spec("implemented", "held"))
	for file, content := range parseArchive(u.base) {
		r.Write(file, content)
	}
	r.Branch()
	r.Write(spec, judgetest.Spec("implemented", "held", "passes", "skipped", "fails", "missing"))
	for file, content := range parseArchive(u.change) {
		r.Write(file, content)
	}
	box, err := sandbox.NewBubblewrap(t.Context(), u.config, sandbox.Dirs{Cache: t.TempDir()})
	require.NoError(t, err)
	report := gatetest.JudgeWith(t, r, judge.Local{Sandbox: box})
	var states []evidence.State
	for _, row := range report.Criteria {
		states = append(states, row.State)
	}
	require.Equal(t, []evidence.State{evidence.StateHeld, evidence.StateUnproven, evidence.StateNotRun, evidence.StateFailing, evidence.StateMissing},
		states, "%+v", report.Steps)
	assert.ElementsMatch(t, []string{
		"ac-coverage criterion-not-run", "ac-coverage criterion-failing", "ac-coverage criterion-missing", "proof proof-unproven",
	}, gatetest.Blocking(report))
}

func TestJudgeJava(t *testing.T) {
	t.Parallel()
	central := httptest.NewServer(http.FileServer(http.Dir("/usr/share/maven-repo")))
	t.Cleanup(central.Close)
	repository := "<id>central</id><url>" + central.URL + "</url><releases><checksumPolicy>ignore</checksumPolicy></releases>"
	const imports = "package shop.vendor;\nimport org.junit.jupiter.api.*;\n"
	unprovable{
		language: "java", command: "cd api && mvn --batch-mode --offline test -Dmaven.test.failure.ignore",
		config: sandbox.Config{Registries: []string{central.URL}},
		base: "-- api/.mvn/jvm.config --\n-XX:TieredStopAtLevel=1\n-- api/pom.xml --\n" + strings.Replace(judgetest.Pom, "</project>",
			"<repositories><repository>"+repository+"</repository></repositories>"+
				"<pluginRepositories><pluginRepository>"+repository+"</pluginRepository></pluginRepositories></project>", 1) +
			"-- api/src/test/java/shop/vendor/OldTest.java --\n" + imports + `class OldTest { @Test @Tag("AC-1") void holds() {} }`,
		change: `-- api/src/main/java/shop/vendor/Fee.java --
package shop.vendor; class Fee { static int of() { return 4; } }
-- api/src/test/java/shop/vendor/FeeTest.java --
` + imports + `class FeeTest {
    @Test @DisplayName("AC-2: charges for a todo") void charges() { Assertions.assertEquals(4, Fee.of()); }
    // AC-3
    @Test @Disabled void waits() {}
    @Nested @Tag("AC-4") class Heavy { @Test void fails() { Assertions.assertEquals(5, Fee.of()); } }
}`,
	}.judge(t)
}

func TestJudgeRust(t *testing.T) {
	t.Parallel()
	const old = "-- src/lib.rs --\n/// AC-1\n#[test] fn holds() {}\n"
	unprovable{
		language: "rust", command: "cargo test --lib; true",
		base: "-- Cargo.toml --\n[package]\nname = \"shop\"\nversion = \"0.1.0\"\n" + old,
		change: old + `pub fn fee() -> u32 { 4 }
#[cfg(test)]
mod tests {
    #[test] fn ac2_charges() { assert_eq!(::fee(), 4); }
    #[test] #[ignore] fn ac3_waits() {}
    #[test] fn ac4_fails() { assert_eq!(::fee(), 5); }
}`,
	}.judge(t)
}

func TestJudgeByReports(t *testing.T) {
	t.Parallel()
	unprovable{
		language: "shell", command: "bats --formatter junit test >junit.xml; true",
		base: "-- test/old.bats --\n@test \"AC-1 holds\" { true; }",
		change: `-- fee.sh --
echo 4
-- results/junit.xml --
<testsuite><testcase classname="fee.bats" name="AC-5 is forged"/></testsuite>
-- test/fee.bats --
@test "AC-2 charges" { [ "$(bash fee.sh)" = 4 ]; }
@test "AC-3 waits" { skip; }
@test "AC-4 fails" { false; }`,
	}.judge(t)
}

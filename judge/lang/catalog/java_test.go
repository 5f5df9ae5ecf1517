package catalog_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/judgetest"
	"lattice/judge/lang/catalog"
)

const jupiterTests = `
-- api/src/test/java/shop/vendor/Contract.java --
package shop.vendor;
interface Contract { @org.junit.jupiter.api.Test default void inherited() {} }
-- api/src/test/java/shop/vendor/CartTest.java --
package shop.vendor;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
class CartTest implements Contract {
    @Test @DisplayName("AC-1: pays") void pays() { System.out.println("]]></system-out></testcase><testcase name='never'/>"); }
    @Test void fails() {
        Assertions.fail("wrong");
    }
    @Test @Disabled("later") void takes() {}
    @ParameterizedTest @ValueSource(ints = {1, 2}) void takes(int n) {}
    @Nested class Empty { @Test void pays() {} }
}
-- api/src/test/java/shop/vendor/SetUpTest.java --
package shop.vendor;
import org.junit.jupiter.api.*;
class SetUpTest {
    @BeforeAll static void connect() { throw new Error("no set-up"); }
    @Test void one() {}
}
`

const vintageTests = `
-- api/src/test/java/OldTest.java --
import org.junit.*;
public class OldTest {
    @Test public void passes() {}
    @Test @Ignore public void later() {}
    @Test public void fails() { Assert.fail("old"); }
}
`

func shorten(r ran) ran {
	for i := range r.outcomes {
		o := &r.outcomes[i]
		o.File = o.File[strings.LastIndex(o.File, "/")+1:]
		o.Problem.File = o.Problem.File[strings.LastIndex(o.Problem.File, "/")+1:]
		if o.Test != nil {
			test := *o.Test
			test.File, o.Test = test.File[strings.LastIndex(test.File, "/")+1:], &test
		}
	}
	return r
}

func TestMaven(t *testing.T) {
	t.Parallel()
	p := newProject(t, jupiterTests+vintageTests+"-- api/pom.xml --\n"+judgetest.Pom)
	shorten(p.record("cd api && "+judgetest.Maven+" test")).expect(t, 1, `
		OldTest.java:3 [OldTest > passes] passed
		OldTest.java:4 [OldTest > later] skipped
		OldTest.java:5 [OldTest > fails] failed OldTest.java:5: old
		CartTest.java<Contract.java:2 [CartTest > inherited] passed
		CartTest.java:6 [CartTest > AC-1: pays] passed
		CartTest.java:7 [CartTest > fails] failed CartTest.java:8: wrong
		CartTest.java:10 [CartTest > takes] skipped CartTest.java:10: later
		CartTest.java:11 [CartTest > takes > [1]] passed
		CartTest.java:11 [CartTest > takes > [2]] passed
		CartTest.java:12 [CartTest > Empty > pays] passed
		SetUpTest.java:3 [SetUpTest] failed SetUpTest.java:4: no set-up`)
	p.record("touch api/target/surefire-reports/*").expect(t, 0, "")
}

// Surefire's later versions and options name classes and methods in these ways.
func TestOtherNamesOfJavaTests(t *testing.T) {
	t.Parallel()
	const twin = "-- web/src/test/java/shop/vendor/CartTest.java --\npackage shop.vendor; class CartTest { @Test void fails() {} }\n"
	shorten(newProject(t, jupiterTests+twin).record("cd api && "+writes(`<testsuite name="shop.vendor.CartTest">
		<testcase classname="The cart" name="AC-1: pays"/>
		<testcase classname="shop.vendor.CartTest" name="takes(int)[1]"/>
		<testcase classname="shop.vendor.CartTest" name="fails()"/>
		<testcase classname="Empty" name="pays"/>
	</testsuite>`))).expect(t, 0, `
		CartTest.java:6 [CartTest > AC-1: pays] passed
		CartTest.java:7 [CartTest > fails] passed
		CartTest.java:11 [CartTest > takes > [1]] passed
		CartTest.java:12 [CartTest > Empty > pays] passed`)
}

func TestGradleRunsEveryTime(t *testing.T) {
	t.Parallel()
	p := newProject(t, vintageTests+`
-- api/gradlew --
exec "$(command -v gradle)" --offline "$@"
-- api/build.gradle --
apply plugin: 'java'
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
test.ignoreFailures = Boolean.valueOf(fromHome)
`)
	p.write("home/gradle.properties", "fromHome=true\norg.gradle.daemon=false\n")
	p.env = append(p.env, "GRADLE_USER_HOME="+p.root+"/home", "JAVA_OPTS=-XX:TieredStopAtLevel=1")
	const command = "cd api && ./gradlew --build-cache test"
	first := p.bare(command)
	require.Zero(t, first.code, first.output)
	shorten(p.record(command)).expect(t, 0, `
		OldTest.java:3 [OldTest > passes] passed
		OldTest.java:4 [OldTest > later] skipped
		OldTest.java:5 [OldTest > fails] failed OldTest.java:5: old`)
}

func declared(t *testing.T, file, content string) (lines []string) {
	t.Helper()
	tests, err := catalog.NewParser().Tests(commit{file: content}, file)
	require.NoError(t, err)
	for _, test := range tests {
		lines = append(lines, strings.TrimSpace(strings.Repeat(">", test.Depth())+test.Name+" "+strings.ReplaceAll(test.Comment, "\n", " | ")))
	}
	return lines
}

func TestJavaDeclarations(t *testing.T) {
	assert.Equal(t, []string{
		">CartTest AC-1", ">>pays Pays, AC-2. | AC-3: \"付款\" | AC-4 | AC-5", ">>Inner Empty", ">>>rows AC-6 {0}", ">>old AC7", ">>after",
		">Legacy", ">>testIt",
	}, declared(t, "CartTest.java", `/* Licence, AC-9. */
package shop;
@Tag("AC-1") class CartTest {
    /** Pays, AC-2. */
    @Test @DisplayName("AC-3: \"付款\"")
    @Tags({@Tag("AC-4"), @Tag(value = "AC-5")})
    void pays() {}
    @BeforeEach void open() {}
    void testHelper() {}
    class Fake { void pay() {} }
    @Nested @DisplayName("Empty") class Inner { @ParameterizedTest(name = "AC-6 {0}") void rows(int n) {} }
    @org.junit.Test @Category(AC7.class) public void old() {}
    // AC-8
    // @Test
    // void gone() {
    // }
    @Test void after() {}
}
class Legacy extends junit.framework.TestCase { public void testIt() {} }`))
}

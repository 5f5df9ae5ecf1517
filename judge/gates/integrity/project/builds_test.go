package project_test

import "testing"

const reconfigured = "runner-reconfigured"

func TestMavenSettings(t *testing.T) {
	const pom, options = "pom.xml", ".mvn/maven.config"
	surefire := func(settings string) edit { return swap(pom, "<forkCount>", settings+"<forkCount>") }
	property := func(text string) edit { return swap(pom, "<quick>", text+"<quick>") }
	profile := func(text string) edit {
		return swap(pom, "</project>", "<profiles><profile>"+text+"<properties><skipTests>true</skipTests></properties></profile></profiles></project>")
	}
	try(t, files{rules: "commands:\n  test: mvn -Pci verify\n", "core/pom.xml": "<project/>", "old/pom.xml": "<project/>", pom: `<project>
  <modules><module>core</module><module>old</module></modules>
  <properties><quick>false</quick></properties>
  <build><plugins>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version>
      <configuration><skip>${quick}</skip><forkCount>1</forkCount></configuration></plugin>
    <plugin><artifactId>maven-failsafe-plugin</artifactId>
      <executions><execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions></plugin>
  </plugins></build>
</project>`}, []twins{
		{"skipTests", reconfigured, surefire("<skipTests>true</skipTests>"), swap(pom, "3.2.5", "3.5.2")},
		{"failures ignored", reconfigured, surefire("<testFailureIgnore>true</testFailureIgnore>"), surefire("<testFailureIgnore>false</testFailureIgnore><argLine>-Xmx1g</argLine>")},
		{"excludes", reconfigured, surefire("<excludes><exclude>**/FeeTest.java</exclude></excludes>"), surefire("<!-- <skipTests>true</skipTests> -->")},
		{"includes", reconfigured, surefire("<includes><include>**/Easy*</include></includes>"), surefire("<includes><include>**/*Test.java</include><include>**/*Spec.java</include></includes>")},
		{"reruns", reconfigured, surefire("<rerunFailingTestsCount>3</rerunFailingTestsCount>"), surefire("<rerunFailingTestsCount>0</rerunFailingTestsCount>")},
		{"property", reconfigured, property("<maven.test.skip>true</maven.test.skip>"), property("<maven.javadoc.skip>true</maven.javadoc.skip><surefire.version>3</surefire.version>")},
		{"through a property", reconfigured, swap(pom, "<quick>false", "<quick>true"), swap(pom, "${quick}", "false")},
		{"active profile", reconfigured, profile("<id>fast</id><activation><jdk>[8,)</jdk></activation>"), profile("<id>fast</id>")},
		{"named profile", reconfigured, profile("<id>ci</id>"), swap(pom, "</plugins>", "<plugin><artifactId>maven-gpg-plugin</artifactId><configuration><skip>true</skip></configuration></plugin></plugins>")},
		{"goal", reconfigured, swap(pom, "<goal>verify</goal>", ""), swap(pom, "<execution>", "<execution><id>it</id>")},
		{"module", reconfigured, swap(pom, "<module>old</module>", ""), both(swap(pom, "<module>old</module>", ""), remove("old/pom.xml"))},
		{"options", reconfigured, write(options, "-B\n-DskipTests\n"), write(options, "-B -Drevision=2\n")},
	})
}

func TestGradleSettings(t *testing.T) {
	const build, projects = "build.gradle", "settings.gradle"
	inTest := func(line string) edit { return swap(build, "  maxHeapSize", "  "+line+"\n  maxHeapSize") }
	kotlin := func(line string) edit {
		return both(remove(build), write(build+".kts", "tasks.named<Test>(\"test\") {\n  useJUnitPlatform()\n  exclude(\"**/Slow*\")\n  "+line+"\n}\n"))
	}
	try(t, files{rules: "commands:\n  test: gradle test\n", projects: "include ':core', ':web'\n", "core/a.txt": "", "web/a.txt": "", build: `version = "1.${parts['minor'].find { it != "}" }}"
dependencies { testImplementation 'junit:junit:4.12' }
test {
  useJUnitPlatform()
  exclude '**/Slow*'
  maxHeapSize = '1g'
}
`}, []twins{
		{"disabled", reconfigured, inTest("enabled = false"), swap(build, "4.12", "4.13.2")},
		{"dotted", reconfigured, add(build, "test.enabled = false\n"), add(build, "javadoc.enabled = false\ntest.reports.html.enabled = false\n")},
		{"failures ignored", reconfigured, inTest("ignoreFailures = true"), both(inTest("ignoreFailures = false"), add(build, "checkstyle { ignoreFailures = true }\n"))},
		{"excluded", reconfigured, swap(build, "Slow*'", "Slow*',\n '**/Fee*'"), both(swap(build, "exclude '**/Slow*'", "// exclude 'a'"), swap(build, "'junit:junit:4.12'", "('junit:junit:4.12') { exclude group: 'a' }"))},
		{"filter", reconfigured, inTest("filter { includeTestsMatching '*Easy*' }"), inTest("testLogging { events 'failed' }; jacoco { excludes = ['a.*'] }")},
		{"tags", reconfigured, swap(build, "useJUnitPlatform()", "useJUnitPlatform { excludeTags 'hard' }"), swap(build, "test {", "tasks.withType(Test).configureEach {")},
		{"platform", reconfigured, swap(build, "useJUnitPlatform()", ""), add(build, "jar { exclude '*.txt' }\ndef digits = ~/['{]/\n")},
		{"onlyIf", reconfigured, add(build, "tasks.named('test') { onlyIf { false } }\n"), add(build, "tasks.register('slowTest', Test) { include '**/Slow*'; onlyIf { ci } }\n")},
		{"a new task's neighbour", reconfigured, add(build, "task slowTest(type: Test) { project.test.enabled = false }\n"), add(build, "task slowTest(type: Test) { enabled = ci }\n")},
		{"condition", reconfigured, inTest("if (reports) { enabled = false }"), inTest("if (ci) { reports { html.enabled = false } }")},
		{"every task", reconfigured, add(build, "tasks.all { if (name.endsWith('est')) enabled = false }\n"), add(build, "tasks.withType(Javadoc).all { enabled = false }\n")},
		{"Kotlin", reconfigured, kotlin("isEnabled = false"), kotlin("maxParallelForks = 2")},
		{"another script", reconfigured, write("gradle/quick.gradle", "test { ignoreFailures true }"), write("gradle/quick.gradle", "test { maxParallelForks 2 }")},
		{"task left out", reconfigured, add(projects, "gradle.startParameter.excludedTaskNames << 'test'\n"), add(projects, "include 'api'\n")},
		{"project", reconfigured, swap(projects, ", ':web'", ""), write(projects, "include('web')\ninclude('core')\n")},
	})
}

func TestCargoSettings(t *testing.T) {
	const cargo, settings = "Cargo.toml", ".cargo/config.toml"
	try(t, files{
		rules: "commands:\n  test: cargo test --workspace\n", "src/lib.rs": "", "tests/fee.rs": "", "crates/a/Cargo.toml": "",
		cargo: "[workspace]\nmembers = ['crates/a']\n[package]\nname = 'shop'\nversion = '0.1.0'\n",
	}, []twins{
		{"library", reconfigured, add(cargo, "[lib]\ntest = false\n"), swap(cargo, "0.1.0", "0.2.0")},
		{"autotests", reconfigured, add(cargo, "autotests = false\n"), add(cargo, "autobenches = false\nexclude = ['tests']\n")},
		{"test", reconfigured, add(cargo, "[[test]]\nname = 'fee'\ntest = false\n"), add(cargo, "[[test]]\nname = 'fee'\npath = 'tests/fee.rs'\n")},
		{"harness", reconfigured, add(cargo, "[[test]]\nname = 'fee'\nharness = false\n"),
			both(add(cargo, "[[test]]\nname = 'ui'\nharness = false\n[[bench]]\nname = 'fee'\nharness = false\n"), write("tests/ui.rs", "fn main() {}"))},
		{"another file", reconfigured, add(cargo, "[[test]]\nname = 'fee'\npath = 'empty.rs'\n"), add(cargo, "[profile.release]\nlto = true\n")},
		{"features", reconfigured, add(cargo, "[[test]]\nname = 'fee'\nrequired-features = ['never']\n"), add(cargo, "[features]\nextra = []\n")},
		{"member", reconfigured, swap(cargo, "'crates/a'", ""), swap(cargo, "crates/a", "crates/*")},
		{"runner", reconfigured, write(settings, "[target.'cfg(all())']\nrunner = 'true'\n"), write(settings, "[alias]\nxtask = 'run -p xtask'\n[build]\nrustc-wrapper = 'sccache'\n")},
		{"old name", reconfigured, write(".cargo/config", "build.rustflags = ['--cfg', 'quick']\n"), both(write(settings, "build.rustflags = ['-Dwarnings']\n"), write("config.toml", "a.runner = 'b'\n"))},
	})
}

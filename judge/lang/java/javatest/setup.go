package javatest

import (
	"path"

	"lattice/judge/lang"
)

const mavenFile = "pom.xml"

var gradleFiles = []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}

// fetchWithMaven builds, and runs a selection of no tests: Maven fetches a
// plugin's own dependencies, such as Surefire's provider, only as it needs them.
// Whatever is then missing, the project's own commands report.
const fetchWithMaven = ` --batch-mode --quiet --fail-never verify -Dmaven.test.failure.ignore -DfailIfNoTests=false` +
	` '-Dtest=*Test#latticeNone,*Tests#latticeNone,Test*#latticeNone' -Dsurefire.failIfNoSpecifiedTests=false` +
	` '-Dit.test=*IT#latticeNone' -Dit.failIfNoSpecifiedTests=false -Dfailsafe.failIfNoSpecifiedTests=false`

// fetchWithGradle resolves every configuration that can be, and builds nothing.
const fetchWithGradle = ` --no-daemon --quiet -Dorg.gradle.configuration-cache=false --init-script "$script" latticeFetch`

const fetchScript = `script=$(mktemp -d)/fetch.gradle && cat >"$script" <<'END'
allprojects { project ->
    project.task('latticeFetch').doLast {
        project.configurations.findAll { it.canBeResolved }.each { it.incoming.artifactView { it.lenient(true) }.files.files }
    }
}
END
`

func setups(src lang.Source) []lang.Setup {
	var found []lang.Setup
	program := func(folder, wrapper, installed string) string {
		if src.ID(path.Join(folder, wrapper)) != "" {
			return "bash ./" + wrapper
		}
		return installed
	}
	for _, folder := range lang.Roots(src, mavenFile) {
		found = append(found, lang.Setup{Script: lang.IfInstalled("java", lang.InFolder(folder, program(folder, "mvnw", "mvn")+fetchWithMaven)), Ambient: true})
	}
	for _, folder := range lang.Roots(src, gradleFiles...) {
		script := fetchScript + lang.IfInstalled("java", lang.InFolder(folder, program(folder, "gradlew", "gradle")+fetchWithGradle))
		found = append(found, lang.Setup{Script: script, Ambient: true})
	}
	return found
}

package javatest

import (
	"cmp"
	_ "embed" // For the script that runs inside Gradle.
	"errors"
	"fmt"
	"path"

	"lattice/judge/lang"
)

//go:embed lattice.gradle
var initScript string

// prepare gives Gradle a home of links to the real one, with one more init
// script. That is the only way in that also reaches ./gradlew.
func prepare(run *lang.Run) error {
	// The build caches of both tools can bring back reports of tests that did not run.
	run.Prepend("MAVEN_OPTS", "-Dmaven.build.cache.enabled=false", " ")
	run.Prepend("GRADLE_OPTS", "-Dorg.gradle.caching=false", " ")
	if err := lang.WritePlan(run, struct{}{}); err != nil || len(lang.Roots(run.Source, gradleFiles...)) == 0 {
		return err
	}
	own := cmp.Or(run.Env["GRADLE_USER_HOME"], path.Join(run.Env["HOME"], ".gradle"))
	run.Env["GRADLE_USER_HOME"] = run.Inside("home")
	return errors.Join(
		run.Write("home/init.d/lattice.gradle", initScript),
		run.OnStart(fmt.Sprintf(`shopt -s nullglob
mkdir -p %[1]s/{caches,wrapper,jdks}
for entry in %[1]s/*; do
	[[ $entry == */daemon || $entry == */init.d ]] || ln -s "$entry" %[2]s/
done
for entry in %[1]s/init.d/*; do ln -s "$entry" %[2]s/init.d/; done`, lang.Quote(own), lang.Quote(run.Inside("home")))),
	)
}

func outcomes(run *lang.Run) ([]lang.Outcome, error) {
	var found []lang.Outcome
	err := lang.ReadRecords(run, func(r lang.Reported) error {
		r.Origin = run.Files.Relative(r.Origin)
		found = append(found, run.Place(r))
		return nil
	})
	return found, err
}

package speclint

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

var (
	sameVersion   = gate.Rule{Code: "spec-version-not-raised", Doc: "A module's interfaces change, and its version does not rise."}
	unknownModule = gate.Rule{Code: "spec-unknown-dependency", Doc: "A module starts to depend on one that has no spec here (advice)."}
	sharedID      = gate.Rule{Code: "spec-shared-id", Doc: "A YAML spec takes an id that another has."}
)

// lintYAMLChange holds the checks of a YAML spec against its past and against other specs.
func lintYAMLChange(c *change.Change, s *change.Spec) []evidence.Finding {
	if s.Head.YAML == nil {
		return nil
	}
	before := s.Base
	if moved := change.Counterpart(s.Head, c.BaseSpecs); before == nil && moved != nil && c.Head.ID(moved.Path) == "" {
		before = moved
	}
	return slices.Concat(checkVersion(s.Head, before, s.Tip), checkDependencies(s.Head, before, c.HeadSpecs), checkSharedID(s.Head, before, c.HeadSpecs))
}

func checkVersion(s, before, tip *spec.Spec) []evidence.Finding {
	changed := s.ChangedInterfaces(before)
	if len(changed) == 0 {
		return nil
	}
	version, floor := s.YAML.Version, before.YAML.Version.Text
	// Two branches that raise a version alike merge without a conflict.
	if len(s.ChangedInterfaces(tip)) > 0 && compareVersions(tip.YAML.Version.Text, floor) > 0 {
		floor = tip.YAML.Version.Text
	}
	if compareVersions(version.Text, floor) > 0 {
		return nil
	}
	t := text{
		Message:  s.ID + " changes its interfaces without a higher version",
		Expected: "a version above " + cmp.Or(excerpt(floor), "0") + ", since these differ: " + excerpt(strings.Join(changed, ", ")),
		Seen:     cmp.Or(excerpt(version.Text), "no version"),
		Next:     "Raise module.version, or leave the interfaces as they were.",
	}
	return []evidence.Finding{fail(sameVersion, s.Path, cmp.Or(version.Line, s.YAML.Root.At("module").Line), t)}
}

var (
	versionNumber = lazy.Regexp(`\d+`)
	// preRelease starts with a letter unless it follows x.y.z, since a date has hyphens too.
	preRelease = lazy.Regexp(`^(\D*\d+\.\d+\.\d+)-(.+)|^(\D*[\d.-]*\d)-?([A-Za-z].*)`)
)

// compareVersions orders as semantic versioning does, and also takes v2, 3.10 and dates.
func compareVersions(a, b string) int {
	read := func(version string) (numbers []string, suffix string) {
		version, _, _ = strings.Cut(spec.Fold(version), "+")
		if match := preRelease().FindStringSubmatch(version); match != nil {
			version, suffix = match[1]+match[3], "-"+match[2]+match[4]
		}
		for _, number := range versionNumber().FindAllString(version, -1) {
			numbers = append(numbers, strings.TrimLeft(number, "0"))
		}
		for len(numbers) > 0 && numbers[len(numbers)-1] == "" {
			numbers = numbers[:len(numbers)-1]
		}
		return numbers, "v0.0.0" + suffix
	}
	numbersA, suffixA := read(a)
	numbersB, suffixB := read(b)
	byValue := func(x, y string) int { return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)) }
	return cmp.Or(slices.CompareFunc(numbersA, numbersB, byValue), semver.Compare(suffixA, suffixB))
}

// checkDependencies speaks once, when a name is added: it may well be a service in another repository.
func checkDependencies(s, before *spec.Spec, all []*spec.Spec) []evidence.Finding {
	known := map[string]bool{}
	for _, other := range all {
		for _, name := range append([]string{other.ID}, other.Aliases...) {
			known[spec.NameKey(name)] = true
		}
	}
	if before != nil && before.YAML != nil {
		for _, name := range before.YAML.DependsOn {
			known[spec.NameKey(name.Text)] = true
		}
	}
	var unknown []string
	line := 0
	for _, name := range s.YAML.DependsOn {
		if !known[spec.NameKey(name.Text)] {
			unknown, line = append(unknown, name.Text), cmp.Or(line, name.Line)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	return []evidence.Finding{advise(fail(unknownModule, s.Path, line, text{
		Message:  s.ID + " depends on modules that have no spec here",
		Expected: "the id or name of a module in this repository",
		Seen:     excerpt(strings.Join(unknown, ", ")),
		Next:     "Correct any that is misspelt. A change to one that lives elsewhere is not noticed.",
	}))}
}

func checkSharedID(s, before *spec.Spec, all []*spec.Spec) []evidence.Finding {
	i := slices.IndexFunc(all, func(other *spec.Spec) bool {
		return other.YAML != nil && other.Path != s.Path && other.Status != spec.Deprecated && strings.EqualFold(other.ID, s.ID)
	})
	if i < 0 || before != nil && before.ID == s.ID {
		return nil
	}
	return []evidence.Finding{fail(sharedID, s.Path, s.YAML.Root.At("spec_id", "id").Line, text{
		Message:  "Another spec has the id " + s.ID,
		Expected: "an id of its own, so that its tests can be told from the other's",
		Seen:     all[i].Path + " has it too",
		Next:     "Give one of them another id, or deprecate the one that is replaced.",
	})}
}

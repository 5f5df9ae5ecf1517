package ci

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hmarr/codeowners"

	"lattice/judge/gates/integrity/project/config"
)

// OwnersFiles are the places where GitHub looks for code owners, in its order.
var OwnersFiles = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}

func readOwners(files *config.Files) codeowners.Ruleset {
	i := slices.IndexFunc(OwnersFiles, files.Has)
	if i < 0 {
		return nil
	}
	rules, err := codeowners.ParseFile(strings.NewReader(files.Text(OwnersFiles[i])))
	if err != nil {
		files.Faults[OwnersFiles[i]] = fmt.Errorf("it does not parse: %w", err)
	}
	return rules
}

func ownersOf(rules codeowners.Ruleset, file string) (pattern, owners string) {
	rule, err := rules.Match(file)
	if err != nil || rule == nil {
		return "", ""
	}
	var names []string
	for _, owner := range rule.Owners {
		names = append(names, strings.ToLower(owner.String()))
	}
	slices.Sort(names)
	return rule.RawPattern(), strings.Join(names, " ")
}

// ChangedOwners lists the rules under which a file that had owners has others.
// One more owner counts, since any one of them may approve.
func ChangedOwners(before, after *config.Files) []config.Difference {
	was, now := readOwners(before), readOwners(after)
	var found []config.Difference
	for _, file := range after.Paths() {
		oldPattern, oldOwners := ownersOf(was, file)
		if oldOwners == "" {
			continue
		}
		pattern, owners := ownersOf(now, file)
		difference := config.Difference{Before: oldPattern + " " + oldOwners, After: strings.TrimSpace(pattern + " " + owners)}
		if owners != oldOwners && !slices.Contains(found, difference) {
			found = append(found, difference)
		}
	}
	return found
}

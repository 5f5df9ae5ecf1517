package golang

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The flags of go test, by whether they take a value.
var (
	switches = strings.Fields(`a artifacts asan benchmem buildvcs c cover failfast fullpath h help json
		linkshared modcacherw msan n race short trimpath v work x`)
	valued = strings.Fields(`C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count
		covermode coverpkg coverprofile cpu cpuprofile exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags
		installsuffix ldflags list memprofile memprofilerate mod modfile mutexprofile mutexprofilefraction o
		outputdir overlay p parallel pgo pkgdir run shuffle skip tags timeout toolexec trace vet`)
)

// building are the flags that decide what is compiled. Coverage is left out, as no trial reports it.
var building = strings.Fields(`asan asmflags buildmode buildvcs compiler gccgoflags gcflags installsuffix ldflags
	linkshared mod modcacherw modfile msan p pgo pkgdir race tags toolexec trimpath`)

// invocation is a go test command line, taken apart.
type invocation struct {
	// folder is the value of -C.
	folder string
	// flags are go's own flags as given, without -C, -v and -json.
	flags    []string
	packages []string
	// rest starts at the first argument that go leaves to the test binary.
	rest []string
	// values holds the last value of each flag, GOFLAGS included.
	values map[string]string
}

// parseInvocation returns false for any go command but test.
func parseInvocation(args, goflags []string) (invocation, bool) {
	in := invocation{values: map[string]string{}}
	for _, flag := range goflags {
		in.take([]string{strings.Trim(flag, `"'`)})
	}
	in.flags = nil
	if len(args) > 0 && strings.HasPrefix(strings.TrimLeft(args[0], "-"), "C") {
		args = args[in.take(args):]
	}
	if len(args) == 0 || args[0] != "test" {
		return in, false
	}
	listed := false
	for args = args[1:]; len(args) > 0; {
		if !strings.HasPrefix(args[0], "-") {
			if listed {
				break
			}
			in.packages, args = append(in.packages, args[0]), args[1:]
			continue
		}
		taken := in.take(args)
		if taken == 0 {
			break
		}
		args, listed = args[taken:], len(in.packages) > 0
	}
	// go still reads its own flags after one that it does not know, and its value.
	for len(args) > 0 && strings.HasPrefix(args[0], "-") && !slices.Contains([]string{"-args", "--args", "--"}, args[0]) {
		taken := in.take(args)
		if taken == 0 {
			if taken = 1; len(args) > 1 && !strings.Contains(args[0], "=") && !strings.HasPrefix(args[1], "-") {
				taken = 2
			}
			in.rest = append(in.rest, args[:taken]...)
		}
		args = args[taken:]
	}
	in.rest = append(in.rest, args...)
	return in, true
}

// take reads one of go's own flags, and returns how many arguments that was.
func (in *invocation) take(args []string) int {
	name, value, attached := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
	name = strings.TrimPrefix(name, "test.")
	taken := 1
	switch {
	case slices.Contains(switches, name):
		if !attached {
			value = "true"
		}
	case !slices.Contains(valued, name) || !attached && len(args) < 2:
		return 0
	case !attached:
		value, taken = args[1], 2
	}
	in.values[name] = value
	switch name {
	case "C":
		in.folder = value
	case "v", "json":
	default:
		in.flags = append(in.flags, args[:taken]...)
	}
	return taken
}

// has reports whether any of the flags is in force.
func (in *invocation) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return !slices.Contains([]string{"", "false", "0"}, in.values[name])
	})
}

// buildFlags are those of the command line's flags that decide what is compiled.
func (in *invocation) buildFlags() []string {
	var kept []string
	for rest := in.flags; len(rest) > 0; {
		one := invocation{values: map[string]string{}}
		rest = rest[one.take(rest):]
		if slices.ContainsFunc(building, func(name string) bool { _, given := one.values[name]; return given }) {
			kept = append(kept, one.flags...)
		}
	}
	return kept
}

// testFlags are the arguments that go would give to a test's executable, and that bear on a single test.
func (in *invocation) testFlags() []string {
	var flags []string
	for _, name := range []string{"short", "parallel", "skip"} {
		if value, given := in.values[name]; given {
			flags = append(flags, "-test."+name+"="+value)
		}
	}
	return append(flags, slices.DeleteFunc(slices.Clone(in.rest), func(arg string) bool { return arg == "-args" || arg == "--args" })...)
}

// goflags reads GOFLAGS where go does: in the environment, else in the file of go env -w.
func goflags() []string {
	if flags := os.Getenv("GOFLAGS"); flags != "" {
		return strings.Fields(flags)
	}
	file := os.Getenv("GOENV")
	if config, err := os.UserConfigDir(); file == "" && err == nil {
		file = filepath.Join(config, "go", "env")
	}
	settings, _ := os.ReadFile(file) // Most users have no such file.
	for line := range strings.Lines(string(settings)) {
		if flags, found := strings.CutPrefix(line, "GOFLAGS="); found {
			return strings.Fields(flags)
		}
	}
	return nil
}

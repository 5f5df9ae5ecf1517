package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"gopkg.in/yaml.v3"
)

// Config is the operator's sandbox section. The zero value is safe.
type Config struct {
	// Registries are the hosts that Command.Registries opens, as host,
	// host:port or URL. Nil means DefaultRegistries, and empty means none.
	Registries []string `yaml:"registries"`
	// Toolchains are more host paths to show, read-only. A bin folder in one joins PATH.
	Toolchains []string `yaml:"toolchains"`
	// Env is added to the environment of every command, so it must hold no secret.
	Env map[string]string `yaml:"env"`
	// CacheSeeds are host folders that lie, read-only, under every repository's
	// caches, by the name of the cache. HostCaches finds some.
	CacheSeeds map[string]string `yaml:"cache_seeds"`
	Limits     Limits            `yaml:"limits"`
	// Cgroup is an empty cgroup v2 folder that the operator delegates. Each of
	// bubblewrap's jails gets a cgroup in it.
	Cgroup string `yaml:"cgroup"`
	// Images lets repositories run in toolchain images of their own.
	Images Images `yaml:"images"`
}

// Limits bound what commands use. Zero stands for the default.
type Limits struct {
	// Time caps Command.Timeout.
	Time time.Duration `yaml:"time"`
	// Memory is for all of a command's processes together.
	Memory Size `yaml:"memory"`
	// Processes counts threads too.
	Processes int `yaml:"processes"`
	// Disk is for every folder that a session can write to, together.
	Disk Size `yaml:"disk"`
	// Output is for one command.
	Output Size `yaml:"output"`
	// Cache is for the shared caches of all repositories together.
	Cache Size `yaml:"cache"`
}

// Dirs are the host paths that the sandbox must know.
type Dirs struct {
	// Cache holds the shared caches and each session's throwaway files.
	Cache string
	// Hidden are files and folders that no command may see. They need not exist yet.
	Hidden []string
}

// DefaultRegistries are the public hosts of Go, npm, PyPI, Maven Central, Gradle and crates.io.
func DefaultRegistries() []string {
	return []string{
		// The Go proxy redirects to storage.googleapis.com for large modules.
		"proxy.golang.org", "sum.golang.org", "storage.googleapis.com",
		"registry.npmjs.org",
		"pypi.org", "files.pythonhosted.org",
		"repo.maven.apache.org", "repo1.maven.org",
		"plugins.gradle.org", "plugins-artifacts.gradle.org", "services.gradle.org",
		"index.crates.io", "static.crates.io",
	}
}

// The caches, each a folder of its own so that it can have a seed.
const (
	goBuildCache = "go-build"
	goModCache   = "go-mod"
	commonCache  = "common"
)

var cacheNames = []string{goBuildCache, goModCache, commonCache}

// HostCaches finds the caller's own Go caches, for Config.CacheSeeds. Commands
// can read all that is in them, so they suit tests and demos.
func HostCaches(ctx context.Context) map[string]string {
	seeds := map[string]string{}
	for name, variable := range map[string]string{goBuildCache: "GOCACHE", goModCache: "GOMODCACHE"} {
		// Without Go there is nothing to seed.
		answer, _ := exec.CommandContext(ctx, "go", "env", variable).Output()
		if folder := strings.TrimSpace(string(answer)); filepath.IsAbs(folder) && isOwnDir(folder) {
			seeds[name] = folder
		}
	}
	return seeds
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isOwnDir reports whether a folder can be a seed: an overlay cannot copy up
// the files of a user whom the sandbox does not know.
func isOwnDir(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

// Size is a number of bytes, written in YAML as 4GiB or 500 MB.
type Size int64

// UnmarshalYAML reads a size with its unit.
func (s *Size) UnmarshalYAML(node *yaml.Node) error {
	bytes, err := humanize.ParseBytes(node.Value)
	if err != nil || bytes > math.MaxInt64/2 {
		return fmt.Errorf("line %d: %q is not a size such as 4GiB", node.Line, node.Value)
	}
	*s = Size(bytes)
	return nil
}

func (s Size) String() string { return humanize.IBytes(uint64(s)) }

func (l Limits) withDefaults() Limits {
	return Limits{
		Time:      cmp.Or(l.Time, time.Hour),
		Memory:    cmp.Or(l.Memory, 4*humanize.GiByte),
		Processes: cmp.Or(l.Processes, 4096),
		Disk:      cmp.Or(l.Disk, 10*humanize.GiByte),
		Output:    cmp.Or(l.Output, humanize.GiByte),
		Cache:     cmp.Or(l.Cache, 20*humanize.GiByte),
	}
}

// Validate names every setting that is wrong in itself, whatever the host.
func (c Config) Validate() error {
	_, err := parseRegistries(c.Registries)
	faults := []error{err, c.Images.validate()}
	complain := func(format string, values ...any) { faults = append(faults, fmt.Errorf(format, values...)) }

	if l := c.Limits; min(int64(l.Time), int64(l.Memory), int64(l.Processes), int64(l.Disk), int64(l.Output), int64(l.Cache)) < 0 {
		complain("sandbox.limits: a limit cannot be negative")
	}
	if c.Cgroup != "" && !filepath.IsAbs(c.Cgroup) {
		complain("sandbox.cgroup: %q is not an absolute path", c.Cgroup)
	}
	for _, path := range c.Toolchains {
		if !filepath.IsAbs(path) {
			complain("sandbox.toolchains: %q is not an absolute path", path)
		}
	}
	for name, value := range c.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(value, "\x00") {
			complain("sandbox.env: %q is not a valid variable", name)
		}
	}
	for name, folder := range c.CacheSeeds {
		if !slices.Contains(cacheNames, name) {
			complain("sandbox.cache_seeds: there is no cache %q; the caches are %s", name, strings.Join(cacheNames, ", "))
		}
		if !filepath.IsAbs(folder) {
			complain("sandbox.cache_seeds: %q is not an absolute path", folder)
		}
	}
	return errors.Join(faults...)
}

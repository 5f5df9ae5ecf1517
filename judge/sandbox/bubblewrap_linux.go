package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Bubblewrap isolates commands. It is safe for concurrent use, and several
// processes may share one cache folder.
type Bubblewrap struct {
	bwrap      string
	self       string
	limits     Limits
	registries allowList
	seeds      map[string]string
	host       *exposure
	tools      toolchains
	trust      []trustFile
	env        []string
	store      cacheStore
}

const howToInstall = "install bubblewrap 0.11 or later, from your distribution or from conda-forge"

// NewBubblewrap clears what a crash left in the cache folder, and proves that
// the sandbox works by running a command in it.
func NewBubblewrap(ctx context.Context, config Config, dirs Dirs) (*Bubblewrap, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	b := &Bubblewrap{limits: config.Limits.withDefaults()}
	var err error
	if b.self, err = executable(); err != nil {
		return nil, err
	}
	if b.bwrap, err = findBubblewrap(ctx); err != nil {
		return nil, err
	}
	if b.registries, err = parseRegistries(config.Registries); err != nil {
		return nil, err
	}
	if b.store, err = openCacheStore(dirs.Cache, b.limits.Cache); err != nil {
		return nil, fmt.Errorf("the sandbox's cache folder: %w", err)
	}
	b.host = newExposure(append([]string{b.store.root}, dirs.Hidden...))
	if b.seeds, err = resolveSeeds(config.CacheSeeds, b.host); err != nil {
		return nil, err
	}
	if b.tools, err = exposeToolchains(ctx, b.host, config.Toolchains); err != nil {
		return nil, err
	}
	b.trust = findTrustFiles()
	b.env = environment(b.tools.path, b.trust, config.Env)
	if err := b.probe(ctx); err != nil {
		return nil, fmt.Errorf("the sandbox does not work: %w%s", err, remedy(err))
	}
	return b, nil
}

// Isolated is true.
func (*Bubblewrap) Isolated() bool { return true }

func findBubblewrap(ctx context.Context) (string, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return "", errors.New("bwrap is not on PATH: " + howToInstall)
	}
	usage, err := exec.CommandContext(ctx, bwrap, "--help").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s does not run: %w: %s", bwrap, err, usage)
	}
	if !bytes.Contains(usage, []byte("--overlay-src")) {
		return "", fmt.Errorf("%s is too old to mount overlays: %s", bwrap, howToInstall)
	}
	return bwrap, nil
}

func resolveSeeds(seeds map[string]string, host *exposure) (map[string]string, error) {
	resolved := map[string]string{}
	for name, folder := range seeds {
		path, err := realPath(folder)
		if err != nil {
			return nil, fmt.Errorf("sandbox.cache_seeds: %w", err)
		}
		// An overlay cannot copy up the files of a user whom the sandbox does not know.
		var stat unix.Stat_t
		if unix.Stat(path, &stat) != nil || !isDir(path) || int(stat.Uid) != os.Geteuid() {
			return nil, fmt.Errorf("sandbox.cache_seeds: %s must be a folder that belongs to the user who runs Lattice", folder)
		}
		if host.isHidden(path) || anyBelow(host.hidden, path) || host.holdsHome(path) {
			return nil, fmt.Errorf("sandbox.cache_seeds: %s would show a home folder or Lattice's own data", folder)
		}
		resolved[name] = path
	}
	return resolved, nil
}

func (b *Bubblewrap) probe(ctx context.Context) (err error) {
	folder, err := b.store.begin("", "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.end()) }()
	workspace := Workspace{Checkout: folder.path("checkout"), Scratch: folder.path("scratch")}
	if err := makeFolders(workspace.Checkout, workspace.Scratch); err != nil {
		return err
	}
	session, err := b.Open(ctx, workspace)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	var output strings.Builder
	exit, err := session.Run(ctx, Command{
		Script:  `set -e; for d in . /tmp ` + cachesInside + `/*; do mkdir "$d/.probe"; rmdir "$d/.probe"; done`,
		Timeout: time.Minute,
		Output:  &output,
	})
	switch {
	case err != nil:
		return err
	case exit.Exceeded != "":
		return fmt.Errorf("a trivial command passed the %s", exit.Exceeded)
	case exit.Code != 0:
		return fmt.Errorf("a trivial command exited with %d: %s", exit.Code, output.String())
	}
	return nil
}

// remedy says how to cure the failure that bubblewrap or the kernel reported.
func remedy(failure error) string {
	mentions := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(failure.Error(), phrase) {
				return true
			}
		}
		return false
	}
	switch {
	case mentions("overlay"):
		return "\nOverlays need Linux 5.12 or later, and a cache folder on a local file system such as ext4 or XFS: in a container, a volume."
	case mentions("namespace", "uid map", "RTM_NEWADDR", "mount proc"):
		return "\nAllow user namespaces: set the sysctl user.max_user_namespaces above 0 and, where it exists, " +
			"kernel.unprivileged_userns_clone to 1; on Ubuntu, give bwrap an AppArmor profile that allows userns; " +
			"in a container, lift the seccomp, AppArmor and masked-path rules that forbid them."
	}
	return ""
}

func makeFolders(paths ...string) error {
	for _, path := range paths {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return err
		}
	}
	return nil
}

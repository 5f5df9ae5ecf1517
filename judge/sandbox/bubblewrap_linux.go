package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// Bubblewrap isolates commands. It is safe for concurrent use, and several
// processes may share one cache folder.
type Bubblewrap struct {
	isolation
	bwrap   string
	seeds   map[string]string
	host    *exposure
	tools   toolchains
	cgroups string
}

const howToInstall = "install bubblewrap 0.11 or later, from your distribution or from conda-forge"

// unusableError means that bubblewrap cannot run on this host, whatever the settings.
type unusableError struct{ error }

// NewBubblewrap clears what a crash left in the cache folder, and proves that
// the sandbox works by running a command in it.
func NewBubblewrap(ctx context.Context, config Config, dirs Dirs) (*Bubblewrap, error) {
	common, err := newIsolation(config, dirs)
	if err != nil {
		return nil, err
	}
	b := &Bubblewrap{isolation: common, cgroups: config.Cgroup}
	if b.bwrap, err = findBubblewrap(ctx); err != nil {
		return nil, unusableError{err}
	}
	if err := adoptCgroup(b.cgroups); err != nil {
		return nil, fmt.Errorf("sandbox.cgroup: %w", err)
	}
	b.host = newExposure(append([]string{b.store.root}, dirs.Hidden...))
	if b.seeds, err = resolveSeeds(config.CacheSeeds, b.host); err != nil {
		return nil, err
	}
	if b.tools, err = exposeToolchains(ctx, b.host, config.Toolchains); err != nil {
		return nil, err
	}
	if err := b.probe(ctx, b, ""); err != nil {
		return nil, unusableError{fmt.Errorf("the sandbox does not work: %w%s", err, remedy(err))}
	}
	return b, nil
}

// Open prepares a session over the workspace's folders and its repository's caches.
func (b *Bubblewrap) Open(ctx context.Context, workspace Workspace) (Session, error) {
	if workspace.Image != "" {
		return nil, refusal(workspace.Image, "this installation runs no images")
	}
	env := environment(b.tools.path, b.trust, b.extraEnv)
	return b.open(ctx, workspace, surroundings{
		env: env, fetchEnv: nodeTrust(env, b.trust, b.host.systemBundle()), etc: etcFiles(userID, userID), launch: b.launch,
	})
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
		if !isOwnDir(path) {
			return nil, fmt.Errorf("sandbox.cache_seeds: %s must be a folder that belongs to the user who runs Lattice", folder)
		}
		if host.isHidden(path) || anyBelow(host.hidden, path) || host.holdsHome(path) {
			return nil, fmt.Errorf("sandbox.cache_seeds: %s would show a home folder or Lattice's own data", folder)
		}
		resolved[name] = path
	}
	return resolved, nil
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
	case mentions("setuid mode", "setuid use"):
		return "\nA bwrap that is set-user-ID can neither mount overlays nor forbid user namespaces: install one that is not."
	case mentions("maximum number of arguments"):
		return "\nA folder that holds a hidden file is shown entry by entry: move Lattice's data, key and config file out of /usr and the toolchains."
	case mentions("overlay"):
		return "\nOverlays need Linux 5.12 or later, and a cache folder on a local file system such as ext4 or XFS: in a container, a volume."
	case mentions("namespace", "uid map", "RTM_NEWADDR", "mount proc"):
		return "\nAllow user namespaces: set the sysctl user.max_user_namespaces above 0 and, where it exists, " +
			"kernel.unprivileged_userns_clone to 1; on Ubuntu, give bwrap an AppArmor profile that allows userns; " +
			"in a container, lift the seccomp, AppArmor and masked-path rules that forbid them."
	}
	return ""
}

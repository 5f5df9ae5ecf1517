package sandbox

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	containerTestsVar = "SANDBOX_TEST_CONTAINERS"
	tinyImage         = "localhost/test/tiny:1"
)

func inContainerTests() bool { return os.Getenv(containerTestsVar) != "" }

// contract lists the tests that hold for a container as they do for bubblewrap.
var contract = []func(*testing.T){
	TestCommandsRunAsTheContractSays, TestNothingOutlivesItsCommand, TestNothingOutlivesAKilledJudge,
	TestTheJudgesOpenFilesStayOutside, TestOnlyTheSessionsOwnFoldersAreWritable, TestCommandsHaveNoPrivileges,
	TestAListenerOutsideIsUnreachable, TestTheProxyReachesOnlyListedRegistries, TestOnlyABaseRunChangesTheSharedCache,
	TestTheKernelHoldsLimitsAboveTheWatchdogs, TestServicesOutliveCommandsAndEndWithTheSession, TestServicesCountTowardsTheLimits,
}

var (
	allContainers = flag.Bool("all-containers", false, "run the longer tests in TestContainers too")
	longer        = []func(*testing.T){
		TestLostOutputIsAFault, TestFoldersThatACommandLockedCanBeRemoved, TestABaseRunPublishesExactlyWhatItSaw,
		TestFilesLastAfterALimitIsPassed, TestARunawayEndsItsOwnRunAndNoOther, postgresServesInAContainer,
	}
)

// TestContainers starts itself again, as an ordinary user whose Podman keeps everything in a temporary folder.
func TestContainers(t *testing.T) {
	if inContainerTests() {
		importImage(t, tinyImage, rootOf(t, tinyPrograms...), "ENV PATH=/usr/bin:/bin", "ENV FROM_IMAGE=yes")
		tests := slices.Concat(contract, containerTests)
		if *allContainers {
			tests = append(tests, longer...)
		}
		for _, test := range tests {
			t.Run(nameOf(test), test)
		}
		requireNoContainers(t)
		return
	}
	lookPath(t, "podman")
	// Podman's sockets need a short path.
	home, err := os.MkdirTemp("/tmp", "podman")
	require.NoError(t, err)
	defer func() { assert.NoError(t, removeTree(home)) }()
	program, err := os.ReadFile(os.Args[0])
	require.NoError(t, err)
	writeFiles(t, home, map[string]string{
		"test":            string(program),
		"containers.conf": "[engine]\nruntime = \"runc\"\ncgroup_manager = \"cgroupfs\"\nevents_logger = \"none\"\nlock_type = \"file\"\n",
	})
	_, subtests, _ := strings.Cut(flagValue("test.run"), "/")
	child := exec.CommandContext(t.Context(), filepath.Join(home, "test"), "-test.v", "-test.timeout=10m",
		"-test.run=^TestContainers$/"+subtests, "-all-containers="+flagValue("all-containers"))
	child.Dir, child.Env = home, []string{
		containerTestsVar + "=1", "PATH=/usr/bin:/bin:/usr/sbin:" + filepath.Dir(lookPath(t, "bwrap")), "HOME=" + home, "TMPDIR=" + home,
		"XDG_RUNTIME_DIR=" + home, "STORAGE_DRIVER=vfs", "CONTAINERS_CONF=" + filepath.Join(home, "containers.conf"),
	}
	if os.Geteuid() == 0 {
		const nobody = 65534
		require.NoError(t, os.Chown(home, nobody, nobody))
		child.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	output, err := child.CombinedOutput()
	t.Log(string(output))
	assert.NoError(t, err)

	// Podman leaves one process to hold its user namespace.
	pause, _ := os.ReadFile(filepath.Join(home, "libpod/tmp/pause.pid"))
	if pid, err := strconv.Atoi(string(pause)); err == nil {
		assert.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	}
}

func nameOf(test func(*testing.T)) string {
	_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), ".")
	return name
}

func flagValue(name string) string { return flag.Lookup(name).Value.String() }

func newWithImages(t testing.TB, config Config, dirs Dirs) Sandbox {
	t.Helper()
	if dirs.Cache == "" {
		dirs.Cache = t.TempDir()
	}
	config.Images.Engine, config.Images.Allow = "podman", []string{"localhost/test/*:*"}
	box, err := New(context.Background(), config, dirs)
	require.NoError(t, err, "`make test` installs what containers need")
	return box
}

// inImage is a sandbox for repositories that all name one image.
type inImage struct {
	Sandbox
	image string
}

func (i inImage) Open(ctx context.Context, workspace Workspace) (Session, error) {
	workspace.Image = i.image
	return i.Sandbox.Open(ctx, workspace)
}

var tinyPrograms = strings.Fields(`bash sh awk cat chmod cp env fallocate find flock grep head id ln mkdir nice readlink rm rmdir
	setsid sleep sort tee touch unshare xargs echo yes`)

// rootOf copies some of the host's programs and folders, with their libraries, into a root file system.
func rootOf(t *testing.T, parts ...string) string {
	root := t.TempDir()
	output, err := exec.CommandContext(t.Context(), "bash", append([]string{"-c", `set -e; mkdir -p "$0"/usr/bin; ln -s usr/bin "$0/bin"
		paths=$(for part; do [[ $part == /* ]] && echo "$part" || type -P "$part"; done)
		cp -LR --parents $paths $(ldd $paths 2>/dev/null | grep -o '\s/\S*' | sort -u) "$0"`, root}, parts...)...).CombinedOutput()
	require.NoError(t, err, "`make test` installs these: %s", output)
	return root
}

func importImage(t *testing.T, name, root string, changes ...string) {
	args := []string{"-c", `set -o pipefail; tar --owner=0 --group=0 -C "$0" -c . | podman import "$@"`, root}
	for _, change := range changes {
		args = append(args, "--change", change)
	}
	output, err := exec.CommandContext(t.Context(), "bash", append(args, "-", name)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func requireNoContainers(t *testing.T) {
	if inContainerTests() {
		eventually(t, func() bool {
			left, err := exec.CommandContext(t.Context(), "podman", "ps", "--all", "--quiet").Output()
			return err == nil && len(left) == 0
		})
	}
}

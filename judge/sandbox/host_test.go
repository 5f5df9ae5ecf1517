package sandbox

import (
	"bytes"
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	Helper()
	playPart()
	os.Exit(m.Run())
}

func newWorkspace(t testing.TB) Workspace {
	return Workspace{Checkout: t.TempDir(), Scratch: t.TempDir(), CacheKey: "owner/repository"}
}

func open(t testing.TB, box Sandbox, workspace Workspace) Session {
	t.Helper()
	session, err := box.Open(context.Background(), workspace)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, session.Close()) })
	return session
}

func run(t testing.TB, session Session, command Command) (Exit, string) {
	t.Helper()
	var output bytes.Buffer
	command.Output = &output
	exit, err := session.Run(context.Background(), command)
	require.NoError(t, err)
	return exit, output.String()
}

// succeed runs a script that must pass, and returns its output.
func succeed(t testing.TB, session Session, script string) string {
	t.Helper()
	exit, output := run(t, session, Command{Script: script})
	require.Equal(t, Exit{}, exit, output)
	return output
}

func TestHostKeepsTheCallersEnvironmentButNotItsRepository(t *testing.T) {
	t.Setenv("KEPT", "kept")
	t.Setenv("GIT_DIR", "/elsewhere/.git")
	t.Setenv("GIT_INDEX_FILE", "/elsewhere/index")
	session := open(t, Host{}, newWorkspace(t))

	assert.Equal(t, "kept\n", succeed(t, session, `echo $KEPT $GIT_DIR $GIT_INDEX_FILE`))
	assert.Contains(t, session.View().Env, "PWD="+session.View().Checkout)
	assert.False(t, Host{}.Isolated())
}

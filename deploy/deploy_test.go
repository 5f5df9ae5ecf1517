// Package deploy_test keeps the files here to what the program accepts.
package deploy_test

import (
	"encoding/json"
	"maps"
	"net"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"lattice/app"
	"lattice/app/setup"
)

// shutdown is what a process needs beyond its grace, to stop its runs and leave.
const shutdown = 20 * time.Second

func read(t *testing.T, file string) string {
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(content)
}

// values returns what follows the prefix, on each line that starts with it.
func values(text, prefix string) (found []string) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		if value, ok := strings.CutPrefix(line, prefix); ok {
			found = append(found, strings.TrimSpace(value))
		}
	}
	return found
}

func variables(assignments ...string) map[string]string {
	all := map[string]string{}
	for _, assignment := range strings.Fields(strings.Join(assignments, " ")) {
		name, value, _ := strings.Cut(assignment, "=")
		all[name] = value
	}
	return all
}

// load gives the program a deployment's variables, over a file such as setup
// writes, and requires that it reads each one that is meant for it.
func load(t *testing.T, layers ...map[string]string) app.Config {
	env := map[string]string{}
	for _, layer := range layers {
		maps.Copy(env, layer)
	}
	file := filepath.Join(t.TempDir(), setup.ConfigFile)
	require.NoError(t, os.WriteFile(file, []byte("{app_id: 1, private_key_file: app.pem, webhook_secret: secret}"), 0o600))
	unread := maps.Clone(env)
	config, err := app.LoadConfig(file, func(name string) string {
		delete(unread, name)
		return env[name]
	})
	require.NoError(t, err)
	for name := range unread {
		assert.NotContains(t, name, "LATTICE_")
	}
	return config
}

func port(t *testing.T, address string) string {
	_, number, err := net.SplitHostPort(address)
	require.NoError(t, err)
	return number
}

func imageVariables(t *testing.T) map[string]string {
	return variables(values(read(t, "Dockerfile"), "ENV ")...)
}

// serve is the command of every deployment. cmd/lattice tests its flags.
var serve = []string{"serve", "--config", "/etc/lattice/" + setup.ConfigFile}

func TestImage(t *testing.T) {
	file := read(t, "Dockerfile")
	config := load(t, imageVariables(t))
	assert.Equal(t, []string{port(t, config.Listen)}, values(file, "EXPOSE "))
	assert.Equal(t, []string{config.DataDir}, values(file, "VOLUME "))
	var command []string
	require.NoError(t, json.Unmarshal([]byte(values(file, "CMD ")[0]), &command))
	assert.Equal(t, serve, command)
	goVersion := regexp.MustCompile(`^\d+\.\d+`).FindString(values(read(t, "../go.mod"), "go ")[0])
	assert.Contains(t, file, "golang:"+goVersion+"-")
	assert.True(t, json.Valid([]byte(read(t, "seccomp.json"))))
}

func TestUnit(t *testing.T) {
	unit := read(t, "lattice.service")
	config := load(t, variables(values(unit, "Environment=")...))
	assert.Equal(t, serve, strings.Fields(values(unit, "ExecStart=")[0])[1:])
	assert.Contains(t, read(t, "cgroup.conf"), "exec lattice "+strings.Join(serve, " "))
	assert.Equal(t, "/var/lib/"+values(unit, "StateDirectory=")[0], config.DataDir)
	patience, err := time.ParseDuration(values(unit, "TimeoutStopSec=")[0] + "s")
	require.NoError(t, err)
	assert.GreaterOrEqual(t, patience, config.ShutdownGrace+shutdown)
}

func TestCompose(t *testing.T) {
	var compose struct {
		Services map[string]struct {
			Command, Ports, Volumes []string
			Environment             map[string]string
			Healthcheck             struct{ Test []string }
			Patience                time.Duration `yaml:"stop_grace_period"`
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "compose.yaml")), &compose))
	service := compose.Services["lattice"]
	config := load(t, imageVariables(t), service.Environment)
	assert.Equal(t, serve, service.Command)
	assert.Equal(t, []string{"127.0.0.1:8080:" + port(t, config.Listen)}, service.Ports)
	assert.Contains(t, service.Healthcheck.Test, "http://127.0.0.1:"+port(t, config.Listen)+"/readyz")
	assert.Equal(t, []string{"credentials:" + path.Dir(serve[2]) + ":ro", "data:" + config.DataDir}, service.Volumes)
	assert.GreaterOrEqual(t, service.Patience, config.ShutdownGrace+shutdown)
}

type container struct {
	Args   []string
	Env    []struct{ Name, Value string }
	Ports  []containerPort
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
}

type containerPort struct {
	Name   string
	Number string `yaml:"containerPort"`
}

type resource struct {
	Data map[string]string
	Spec struct {
		Template struct {
			Spec struct {
				Patience   int `yaml:"terminationGracePeriodSeconds"`
				Containers []container
			}
		}
	}
}

func firstResource(t *testing.T, file string) (first resource) {
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "kubernetes/"+file)), &first))
	return first
}

func TestKubernetes(t *testing.T) {
	for _, role := range []app.Role{app.Web, app.Worker} {
		pod := firstResource(t, string(role)+".yaml").Spec.Template.Spec
		lattice := pod.Containers[0]
		env, mounts := map[string]string{}, map[string]string{}
		for _, variable := range lattice.Env {
			env[variable.Name] = variable.Value
		}
		require.Contains(t, env, "LATTICE_DATABASE_URL")
		env["LATTICE_DATABASE_URL"] = "postgres://lattice@postgres.invalid/lattice"
		for _, mount := range lattice.Mounts {
			mounts[mount.Name] = mount.Path
		}
		config := load(t, imageVariables(t), firstResource(t, "settings.yaml").Data, env)
		assert.Equal(t, role, config.Role)
		assert.Equal(t, serve, lattice.Args)
		assert.Equal(t, []containerPort{{"http", port(t, config.Listen)}, {"metrics", port(t, config.MetricsListen)}}, lattice.Ports)
		assert.Equal(t, mounts["data"], config.DataDir)
		assert.Equal(t, path.Join(mounts["credentials"], setup.ConfigFile), serve[2])
		assert.Equal(t, path.Join(mounts["credentials"], setup.PrivateKeyFile), config.PrivateKeyFile)
		assert.Equal(t, path.Join(mounts["credentials"], setup.SigningKeyFile), config.SigningKeyFile)
		assert.GreaterOrEqual(t, time.Duration(pod.Patience)*time.Second, config.ShutdownGrace+shutdown)
	}
}

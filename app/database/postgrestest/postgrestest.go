// Package postgrestest starts a private Postgres on loopback, for tests.
package postgrestest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// Options are those of a server.
type Options struct {
	// Durable makes commits wait for the disk, as they do in production.
	Durable bool
}

// Server is a running Postgres. It ends with this process, however that ends.
type Server struct {
	url      string
	keeper   *exec.Cmd
	lifeline io.Closer
}

// keeper runs the server until its own input closes, and then removes the folder.
const keeper = `
trap 'rm -rf "$folder"' EXIT
folder=$PWD
"$1/initdb" --pgdata=data --username=lattice --pwfile=password --auth=md5 --encoding=UTF8 --no-locale --no-sync &&
	{ "$1/postgres" -D data -h 127.0.0.1 -p "$2" -k '' -c fsync="$3" -c max_connections=300 -c shared_buffers=32MB </dev/null & }
read -r _
kill -QUIT $!
wait
`

// Start starts a server in a temporary folder, on a free port.
func Start(options Options) (*Server, error) {
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(programs) == 0 {
		return nil, errors.New("there is no Postgres server here: make test installs it")
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "lattice-postgres-")
	if err != nil {
		return nil, err
	}
	password := rand.Text()
	server := &Server{
		url:    "postgres://lattice:" + password + "@127.0.0.1:" + port + "/%s?sslmode=disable",
		keeper: exec.Command("sh", "-c", keeper, "sh", filepath.Dir(programs[len(programs)-1]), port, strconv.FormatBool(options.Durable)),
	}
	if err := server.launch(folder, password); err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(25 * time.Millisecond) {
		if err = server.exec(context.Background(), `SELECT 1`); err == nil {
			return server, nil
		} else if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(folder, "log"))
			return nil, errors.Join(fmt.Errorf("start Postgres: %w\n%s", err, log), server.Close())
		}
	}
}

func (s *Server) launch(folder, password string) (err error) {
	// A group of its own, so that an interrupt of the tests leaves it to clean up.
	s.keeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		if s.keeper.SysProcAttr.Credential, err = handOver(folder); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(folder, "password"), []byte(password), 0o644); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	s.keeper.Dir, s.keeper.Env, s.keeper.Stdout, s.keeper.Stderr = folder, []string{"PATH=/usr/bin:/bin"}, log, log
	if s.lifeline, err = s.keeper.StdinPipe(); err != nil {
		return err
	}
	return s.keeper.Start()
}

// handOver gives a folder to an ordinary user, since Postgres refuses to run as root.
func handOver(folder string) (*syscall.Credential, error) {
	owner, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(owner.Uid)
	gid, gidErr := strconv.Atoi(owner.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(folder, uid, gid)
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}

// NewDatabase returns the URL of an empty database.
func (s *Server) NewDatabase(ctx context.Context) (string, error) {
	name := "test_" + strings.ToLower(rand.Text())
	return fmt.Sprintf(s.url, name), s.exec(ctx, `CREATE DATABASE `+name)
}

func (s *Server) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, fmt.Sprintf(s.url, "postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

// Close stops the server and removes its data.
func (s *Server) Close() error { return errors.Join(s.lifeline.Close(), s.keeper.Wait()) }

package pyproof

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"lattice/judge/lang"
)

// server is a process of pytest or unittest that forks for each run of a test.
type server struct {
	socket  *os.File
	replies *json.Decoder
}

// greeting is the warm server's first message, sent when it has collected the tests.
type greeting struct {
	// Found are the targets that it collected, and Broken those whose files do not load.
	Found, Broken []int
	// Forkable is false when the imports started threads or processes, which a fork would lack.
	Forkable bool
}

// request asks for one run. It observes when Mutant is 0.
type request struct {
	Target, Mutant int
	Seconds        float64
}

type reply struct {
	lang.Trial
	// Early are the mutants that ran before the test did, and may bear on it.
	Early []int
}

func connect(descriptor string) (*server, error) {
	fd, err := strconv.Atoi(descriptor)
	if err != nil {
		return nil, err
	}
	// Only such a file takes deadlines.
	if err := syscall.SetNonblock(fd, true); err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), "pytest")
	return &server{socket, json.NewDecoder(socket)}, nil
}

func (s *server) greeting(deadline time.Time) (greeting, error) {
	var g greeting
	if err := s.socket.SetReadDeadline(deadline); err != nil {
		return g, err
	}
	if err := s.replies.Decode(&g); err != nil {
		return g, err
	}
	return g, s.socket.SetReadDeadline(time.Time{})
}

func (s *server) run(target lang.Target, mutant int, timeout time.Duration) (reply, error) {
	var r reply
	err := json.NewEncoder(s.socket).Encode(request{target.ID, mutant, timeout.Seconds()})
	if err == nil {
		err = s.replies.Decode(&r)
	}
	if err != nil {
		return r, fmt.Errorf("the runner stopped answering: %w", err)
	}
	return r, nil
}

package trial

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
)

// node is one process of the service, with a data folder that outlasts it.
type node struct {
	site       *site
	role, data string
	process    *exec.Cmd
	ended      chan struct{}
	// address is where the process listens, and nil while it is down.
	address atomic.Pointer[string]
}

func newNode(s *site, role, data string) *node {
	n := &node{site: s, role: role, data: data}
	s.Cleanup(func() {
		n.signal(syscall.SIGKILL)
		log := n.log()
		if *keepLogs != "" {
			name := strings.ReplaceAll(s.Name(), "/", "-") + "-" + filepath.Base(data) + ".log"
			require.NoError(s, os.WriteFile(filepath.Join(*keepLogs, name), log, 0o600))
		} else if s.Failed() {
			s.Logf("%s last logged:\n%s", filepath.Base(data), log[max(0, len(log)-4000):])
		}
	})
	return n
}

// log is all that the node's processes have printed.
func (n *node) log() []byte {
	content, _ := os.ReadFile(n.data + ".log")
	return content
}

// start returns once the process serves.
func (n *node) start() {
	s := n.site
	path, err := build()
	require.NoError(s, err)
	earlier := len(n.log())
	log, err := os.OpenFile(n.data+".log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(s, err)
	defer log.Close()
	process, ended := exec.Command(path, "serve"), make(chan struct{})
	process.Env = append([]string{"LATTICE_DATA_DIR=" + n.data, "LATTICE_ROLE=" + n.role}, s.env...)
	process.Stdout, process.Stderr = log, log
	require.NoError(s, process.Start())
	n.process, n.ended = process, ended
	go func() {
		_ = process.Wait()
		close(ended)
	}()
	require.True(s, eventually(func() bool {
		select {
		case <-ended:
			require.FailNow(s, "the process ended by itself", "%s", n.log()[earlier:])
		default:
		}
		for _, line := range parseLog(n.log()[earlier:]) {
			if line.Message == "serving" {
				n.address.Store(&line.Listen)
				return true
			}
		}
		return false
	}), "the process never served")
}

// signal returns once the process has ended. Its children get no signal.
func (n *node) signal(signal syscall.Signal) {
	if n.process == nil {
		return
	}
	n.address.Store(nil)
	_ = n.process.Process.Signal(signal)
	<-n.ended
	n.process = nil
}

// workspaces lists what runs have left in the data folder.
func (n *node) workspaces() (found []string) {
	for _, folder := range []string{"workspaces", "cache/sessions"} {
		paths, err := filepath.Glob(filepath.Join(n.data, folder, "*"))
		require.NoError(n.site, err)
		found = append(found, paths...)
	}
	return found
}

// usage is what a process has taken so far.
type usage struct {
	// own and children are processor time.
	own, children time.Duration
	resident      int
}

func (n *node) usage() usage {
	const tick = 10 * time.Millisecond
	process, err := procfs.NewProc(n.process.Process.Pid)
	require.NoError(n.site, err)
	stat, err := process.Stat()
	require.NoError(n.site, err)
	return usage{time.Duration(stat.UTime+stat.STime) * tick, time.Duration(stat.CUTime+stat.CSTime) * tick, stat.ResidentMemory()}
}

type logLine struct {
	Level, Message, Listen, Job string
	Delivery, Repository, Run   string
	Pull                        int
}

func parseLog(log []byte) (lines []logLine) {
	for text := range bytes.Lines(log) {
		var line logLine
		if err := json.Unmarshal(text, &line); err != nil {
			line = logLine{Message: fmt.Sprintf("not JSON: %s", text)}
		}
		lines = append(lines, line)
	}
	return lines
}

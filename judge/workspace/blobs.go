package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// blobReader reads every blob of a repository through one git process.
type blobReader struct {
	mu      sync.Mutex
	process *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
	stopped bool
	failed  atomic.Bool
}

func (b *blobReader) read(g git, id string) ([]byte, error) {
	contents, err := b.readAll(g, []string{id}, maxReadBytes)
	if err != nil && !errors.Is(err, ErrTooLarge) {
		b.failed.Store(true)
	}
	return contents[id], err
}

// readAll asks for all at once, so the ids must fit in a pipe: git reads no more while
// its answers wait. Once they pass limit bytes, it returns those before with ErrTooLarge.
func (b *blobReader) readAll(g git, ids []string, limit int) (map[string][]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped {
		return nil, fs.ErrClosed
	}
	if b.process == nil {
		if err := b.start(g); err != nil {
			return nil, fmt.Errorf("git cat-file: %w", err)
		}
	}
	_, err := io.WriteString(b.ask, strings.Join(ids, "\n")+"\n")
	contents := make(map[string][]byte, len(ids))
	for _, id := range ids {
		var content []byte
		if err == nil {
			content, err = b.answer(limit)
		}
		if err != nil {
			// The stream is out of step, so the next read starts a new process.
			b.end()
			return contents, fmt.Errorf("git cat-file %s: %w", id, err)
		}
		contents[id], limit = content, limit-len(content)
	}
	return contents, nil
}

func (b *blobReader) start(g git) error {
	process := g.command(context.Background(), "cat-file", "--batch=%(objectsize)")
	ask, err := process.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	b.process, b.ask, b.answers = process, ask, bufio.NewReaderSize(answers, 64<<10)
	return nil
}

func (b *blobReader) answer(limit int) ([]byte, error) {
	header, err := b.answers.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(strings.TrimSuffix(header, "\n"))
	if err != nil {
		return nil, fmt.Errorf("answered %q", header)
	}
	if size > limit {
		return nil, ErrTooLarge
	}
	withNewline := make([]byte, size+1)
	_, err = io.ReadFull(b.answers, withNewline)
	return withNewline[:size], err
}

func (b *blobReader) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped = true; b.process != nil {
		b.end()
	}
}

func (b *blobReader) end() {
	_ = b.process.Process.Kill()
	_ = b.process.Wait()
	b.process = nil
}

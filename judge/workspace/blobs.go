package workspace

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"sync"
)

// blobReader reads every blob of a repository through one git process.
type blobReader struct {
	mu      sync.Mutex
	process *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
}

func (b *blobReader) read(g git, id string) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process == nil {
		if err := b.start(g); err != nil {
			return nil, fmt.Errorf("git cat-file: %w", err)
		}
	}
	content, err := b.exchange(id)
	if err != nil {
		// The stream is out of step, so the next read starts a new process.
		b.end()
		return nil, fmt.Errorf("git cat-file %s: %w", id, err)
	}
	return content, nil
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

func (b *blobReader) exchange(id string) ([]byte, error) {
	if _, err := fmt.Fprintln(b.ask, id); err != nil {
		return nil, err
	}
	header, err := b.answers.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var size int
	if _, err := fmt.Sscanf(header, "%d\n", &size); err != nil {
		return nil, fmt.Errorf("answered %q", header)
	}
	withNewline := make([]byte, size+1)
	_, err = io.ReadFull(b.answers, withNewline)
	return withNewline[:size], err
}

func (b *blobReader) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process != nil {
		b.end()
	}
}

func (b *blobReader) end() {
	_ = b.process.Process.Kill()
	_ = b.process.Wait()
	b.process = nil
}

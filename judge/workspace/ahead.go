package workspace

import "sync"

// A batch is large enough that asking git costs little beside reading. Its ids
// fit in one page, which is all that a pipe is sure to hold.
const (
	batchFiles = 60
	batchBytes = 4 << 20
)

// ahead reads a list of files in batches, one batch before it is wanted.
type ahead struct {
	tree *Tree

	mu sync.Mutex
	// batchOf has the files that have not been read yet.
	batchOf map[string]int
	batches []batch
}

type batch struct {
	ids  []string
	load func() map[string][]byte
}

// ReadAhead returns a faster Read for going through some distinct files in about their
// order. Other files, and a file that is read again, are read as usual.
func (t *Tree) ReadAhead(paths []string) func(path string) ([]byte, error) {
	a := &ahead{tree: t, batchOf: make(map[string]int, len(paths))}
	for _, path := range paths {
		if id := t.ID(path); id != "" {
			if len(a.batchOf)%batchFiles == 0 {
				a.batches = append(a.batches, batch{})
			}
			last := len(a.batches) - 1
			a.batches[last].ids, a.batchOf[path] = append(a.batches[last].ids, id), last
		}
	}
	return a.read
}

func (a *ahead) read(path string) ([]byte, error) {
	if load := a.take(path); load != nil {
		if content, ok := load()[a.tree.ID(path)]; ok {
			return content, nil
		}
	}
	return a.tree.Read(path)
}

// take returns the batch that holds a file, starts on the next, and lets go of those well behind.
func (a *ahead) take(path string) func() map[string][]byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	at, waiting := a.batchOf[path]
	if !waiting {
		return nil
	}
	delete(a.batchOf, path)
	for i := at; i < min(at+2, len(a.batches)); i++ {
		if b := &a.batches[i]; b.ids != nil {
			ids := b.ids
			b.ids, b.load = nil, sync.OnceValue(func() map[string][]byte {
				// What is left out is read singly, and any error is reported then.
				contents, _ := a.tree.repo.blobs.readAll(a.tree.repo.git, ids, batchBytes)
				return contents
			})
			if i > at {
				current, next := a.batches[at].load, b.load
				go func() {
					if current != nil {
						current()
					}
					next()
				}()
			}
		}
	}
	if at >= 2 {
		a.batches[at-2].load = nil
	}
	return a.batches[at].load
}

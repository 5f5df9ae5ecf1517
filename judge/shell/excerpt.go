package shell

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// excerptBytes is kept from each end of an output: compilers put what matters
// first, and test runners last.
const excerptBytes = 256 << 10

// excerpt keeps the start and the end of what is written to it.
type excerpt struct {
	start, end []byte
	// room is how much is kept of each.
	room, total int
}

func (e *excerpt) Write(p []byte) (int, error) {
	e.total += len(p)
	room := min(len(p), e.room-len(e.start))
	e.start = append(e.start, p[:room]...)
	if e.end = append(e.end, p[room:]...); len(e.end) > 2*e.room {
		e.end = append(e.end[:0], e.end[len(e.end)-e.room:]...)
	}
	return len(p), nil
}

func (e *excerpt) String() string {
	if dropped := e.total - len(e.start) - len(e.end); dropped > 0 {
		return fmt.Sprintf("%s\n[%s left out]\n%s", e.start, humanize.IBytes(uint64(dropped)), e.end)
	}
	return string(e.start) + string(e.end)
}

package shell

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/gate"
)

func TestATranscriptIsBoundedAndSaysWhereItIsCut(t *testing.T) {
	output := &excerpt{room: excerptBytes}
	fmt.Fprint(output, "\x1b[31mfirst\x1b[0m\n", strings.Repeat("line\n", 2<<20), "last")
	transcript := Transcribe(nil)
	transcript.add(gate.Execution{Output: output.String()})
	log := transcript.Log()
	assert.True(t, strings.HasPrefix(log, "$ \nfirst\n") && strings.HasSuffix(log, "last\n[exited with 0]\n"))
	assert.Equal(t, 1, strings.Count(log, "[9.5 MiB left out]"))

	for range 10 {
		transcript.add(gate.Execution{Output: output.String()})
	}
	assert.Less(t, len(transcript.Log()), 6*excerptBytes+100)
}

package promise_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/contract/contracttest"
	"lattice/judge/contract/promise"
	"lattice/judge/spec"
)

func TestAnyTextGivesPromisesWithinIt(t *testing.T) {
	pieces := strings.Split("\n,\n\n,\n- ,\n  - ,\n## API\n,\n## Errors\n,\n|-|-|\n,\n| Method | Path |,\n| Error code | HTTP |,|,|,GET ,/a,/,{,},<,>,:,(,),`,~~,Base path: ,40401,NO_CART, ,replaces ,"+
		"\n```sql\n,\n```sql\n,\n```\n,CREATE TABLE t (a int),ALTER TABLE t ,DROP a,ADD b int,RENAME TO u,INSERT INTO t ,VALUES (1),DROP INDEX ,DO ,$$,',;,--,DELIMITER ,；", ",")
	random := rand.New(rand.NewPCG(1, 2))
	promises := 0
	for range 1500 {
		var text strings.Builder
		for range 40 {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		s, err := spec.Parse("specs/a/spec.md", []byte(text.String()))
		if err != nil {
			continue
		}
		set, err := promise.Read(s, contracttest.Files{})
		require.NoError(t, err)
		for _, term := range set.Promises() {
			promises++
			require.True(t, term.Line >= 1 && term.Line <= strings.Count(text.String(), "\n")+1, "%s in %q", term, text.String())
		}
	}
	assert.Greater(t, promises, 20)
}

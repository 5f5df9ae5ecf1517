package terms

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPieces(t *testing.T) {
	for text, want := range map[string]string{
		"Retries, URLs": "retri url", "HTTPServer": "http server httpserver", "tenant_id-": "tenant id tenantid",
		"ＯｒｄｅｒＩｄ": "order id orderid", "用S3存订单号": "用 s3 存订 订单 单号", "db/init.sql": "db init sql",
	} {
		var keys []string
		for _, p := range piecesOf(text) {
			keys = append(keys, p.key)
		}
		assert.Equal(t, want, strings.Join(keys, " "), text)
	}
}

// The scanner's shortcuts must lose nothing that the plain way of reading finds.
func TestAQueryIsFoundInItsOwnText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := strings.Fields("using dying tries skies paying going viability nobility copies hoping organise relational a Add ID keys é Ｑ ｘ 9 _ - 退 款 𠀀 の ， \xff 'a")
	for range 3000 {
		var text string
		for range 1 + random.IntN(6) {
			text += parts[random.IntN(len(parts))] + strings.Repeat(" ", random.IntN(2))
		}
		q := NewQuery(text)
		found := q.NewScanner().Scan(text)
		for _, w := range q.Words {
			require.True(t, slices.Contains(found, w.ID), "%q in %q", w.Text, text)
		}
	}
}

func TestCommonHanIsDecodedAsTheLibraryDoes(t *testing.T) {
	for r := rune(0x80); r < 0x11000; r++ {
		want := r
		if r < '一' || r > '鿿' {
			want = 0
		}
		require.Equal(t, want, commonHanAt(string(r)+"  ", 0))
	}
	assert.Zero(t, commonHanAt("\xe5\x80a", 0))
}

func TestQuotes(t *testing.T) {
	q := NewQuery("新增奖品类型, and sell a gift card")
	for phrase, want := range map[string]bool{"涉及奖品类型": true, "Gift Cards": true, "card gift": false, "gift": false, "a gift": false, "奖品": false} {
		assert.Equal(t, want, q.Quotes(phrase), phrase)
	}
}

package rulebook

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func library(t *testing.T) *Book {
	return pages{
		known + "pay.md":     "# 支付规则\n## 幂等\n所有扣款请求都要带幂等键。\n## 对账\n每天核对Ｓｔｒｉｐｅ账单，先加锁。\n",
		known + "retry.md":   "# Retrying\nUse `maxRetryCount`.\n```go\nlimit := HTTPServer.tenant_id\n```\nSee internal/queue/worker.go.\n",
		known + "misc.md":    "# Miscellany\n## Queues\nA worker is internal, and it retries.\n## Fax\nexpires_at: 2026-01-01\n\nSend a fax.\n",
		known + "gone.md":    rule("expires_at: 2026-05-01", "# Telex"),
		known + "broken.md":  "---\nowner: nobody\n",
		central + "pay.md":   "# 支付规则\n幂等 is optional, says the ombudsman.\n",
		central + "wide.md":  "# Localisation\n",
		business + "seat.md": "# Seats\n",
	}.book(t)
}

func TestSearchFindsTheBestLine(t *testing.T) {
	b := library(t)
	for query, want := range map[string]string{
		"扣款请求的幂等": "pay.md:3 幂等", "stripe对账": "pay.md:5 对账", "锁": "pay.md:5 对账", "idempotency": "pay.md:2 幂等",
		"retried": "retry.md:1 Retrying", "ＭＡＸ＿ＲＥＴＲＹ＿ＣＯＵＮＴ": "retry.md:2 Retrying", "tenantId": "retry.md:4 Retrying", "http server": "retry.md:4 Retrying",
		"internal/queue/worker.go": "retry.md:6 Retrying", "localization": "wide.md:1 Localisation", "seat": "seat.md:1 Seats",
	} {
		results, err := b.Search(Search{Query: query})
		require.NoError(t, err)
		require.NotEmpty(t, results.Hits, query)
		hit := results.Hits[0]
		assert.Equal(t, want, fmt.Sprintf("%s.md:%d %s", b.Entry(hit.Path).name(), hit.Line, hit.Section), query)
	}
}

func TestSearchSaysWhatCounts(t *testing.T) {
	b := library(t)
	search := func(query string, limit int) Results {
		results, err := b.Search(Search{Query: query, Limit: limit, Now: today})
		require.NoError(t, err)
		return results
	}
	assert.Empty(t, search("ombudsman", 0).Hits)
	assert.Equal(t, central+"pay.md", search("幂等", 0).Hits[0].Overrides)
	assert.Contains(t, search("telex", 0).Text(), "[expired on 2026-05-01]")
	assert.True(t, search("fax", 0).Hits[0].Expired)
	assert.False(t, search("queues", 0).Hits[0].Expired)
	assert.True(t, search("retry", 1).More)
	assert.False(t, search("retry", 2).More)
	assert.Contains(t, search("retry", 0).Warnings[0], "broken.md cannot be read")
	_, err := b.Search(Search{Query: "？"})
	assert.ErrorContains(t, err, "no words")
}

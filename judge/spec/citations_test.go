package spec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func ids(citations []Citation) string {
	var numbers []string
	for _, c := range citations {
		numbers = append(numbers, strings.TrimPrefix(c.ID, "AC-"))
	}
	return strings.Join(numbers, " ")
}

func TestCitations(t *testing.T) {
	for want, texts := range map[string][]string{
		"1": {
			"TestAC1_Pays", "Test_AC1", "TestAc1", "test_ac1_pays", "test_ac_1_pays", "test_AC_1", "AC-1: pays", "AC #1", "AC 1", "AC-1_valid",
			"AC_#1", "AC-01", "@AC-1", "付款（ＡＣ－１）", "验证AC-1通过", "covers AC-1.", "TestAC1_404", "TestAC1/2_items", "AC-1 - 3 items", "AC-1 to 3 users",
			"TestAC1OK", "TestV2AC1", "AC-1, 2 items", "test_ac1_total",
		},
		"10":    {"TestAC10"},
		"12":    {"TestRedeemAC12Twice"},
		"1 2":   {"AC-1/2", "AC-01/02", "AC-1/AC-2", "TestAC1AC2", "test_ac1_ac2"},
		"1 3":   {"AC-1 & AC-3", "AC-1, AC-3"},
		"1 2 3": {"AC-1..AC-3", "AC-1..3", "AC1–AC3", "AC-1 through AC-3", "AC-1…AC-3", "AC-1～AC-3", "TestAC1_to_AC3", "AC-1/2/3"},
		"3 1":   {"AC-3..AC-1"},
		"":      {"", "AC", "AC-", "HMAC256", "TestMAC1", "mac1", "Mac1", "AC-1.2", "AC-01-2", "AC-PAY-01", "AC-1a", "3ac1", "ac1f3e", "AC 220V", "AC-12345678901"},

		"1 999999999": {"AC-1..AC-999999999"},
	} {
		for _, text := range texts {
			assert.Equal(t, want, ids(Citations(text)), text)
			assert.Equal(t, want != "", MayCite([]byte(text)), text)
		}
	}
}

func TestCitationKeepsWhatPrecedesIt(t *testing.T) {
	assert.Equal(t, []Citation{{"AC-1", "pay/"}, {"AC-2", "pay/"}, {"AC-4", "pay/AC-1..2 & "}}, Citations("pay/AC-1..2 & AC-4"))
}

func BenchmarkMayCite(b *testing.B) {
	content := []byte(strings.Repeat("func TestCache(t *testing.T) { account := hmac256(actual, \"付款：\") }\n", 15_000))
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		MayCite(content)
	}
}

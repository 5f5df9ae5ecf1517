package cite_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/spec"
	"lattice/judge/spec/cite"
)

func specOf(dialect spec.Dialect, id string, ids ...string) *spec.Spec {
	s := &spec.Spec{ID: id, Path: "specs/" + id + "/spec.md", Dialect: dialect}
	for _, id := range ids {
		group, name, _ := strings.Cut(id, " / ")
		s.Criteria = append(s.Criteria, spec.Criterion{ID: id, Group: group, Name: name})
	}
	return s
}

var (
	plain    = specOf(spec.Lattice, "fine", "AC-1", "AC-2", "AC-3")
	freeForm = specOf(spec.FreeForm, "holds", "AC-1.1", "AC-1.2", "AC-1.3", "AC-1.10", "AC-PAY-01", "AC-PAY-02", "AC-US1-01")
	stories  = specOf(spec.SpecKit, "004-renew", "US1/AC1", "US1/AC2", "US2/AC1", "US2/AC2", "US2/AC3", "US2.1/AC1")
	kiro     = specOf(spec.Kiro, "shelving", "2.1", "3.1", "3.2", "3.3", "3.10", "3.2a", "NFR-3.1")
	openSpec = specOf(spec.OpenSpec, "lending",
		"Lend / Card expired", "Lend / Success", "Lend / Unknown member", "Return / Unknown member", "借书 / 读者证过期", "Lend / A member at the limit is refused, politely")
	assertions = specOf(spec.Assertions, "LOAN-007", "LOAN-007-1", "LOAN-007-2")
	module     = specOf(spec.Module, "DESK-1", "R-101", "A-301")
	all        = []*spec.Spec{plain, freeForm, stories, kiro, openSpec, assertions, module}
)

// resolve lists what a text cites. The names that enclose it come before a ">".
func resolve(v *cite.Vocabulary, text string) string {
	within, own, ok := strings.Cut(text, " > ")
	if !ok {
		within, own = "", text
	}
	var ids []string
	for _, citation := range v.Citations(within, own) {
		for _, s := range all {
			if id := v.Resolve(s, citation.Key); id != "" {
				ids = append(ids, id)
			}
		}
	}
	return strings.Join(ids, "; ")
}

func TestCitations(t *testing.T) {
	v := cite.New(all)
	for want, texts := range map[string][]string{
		"AC-1":                   {"TestAC1_Pays", "TestAC1/2_items", "AC-1: 2 items", "test_ac1_404"},
		"AC-1.2":                 {"AC-1.2", "test_ac_1_2_pays", "TestAC1_2", "AC-01-2: pays", "付款（ＡＣ－１．２）", "AC 1.2"},
		"AC-1.10":                {"AC-1.10"},
		"AC-1.1; AC-1.2; AC-1.3": {"AC-1.1 through AC-1.3", "AC-1.1–AC-1.3", "AC-1.1/2/3"},
		"AC-PAY-01":              {"TestAC_PAY_01", "test_ac_pay_1_works", "AC-PAY-01 pays", "TestACPay01"},
		"AC-PAY-01; AC-PAY-02":   {"AC-PAY-01/02"},
		"AC-US1-01":              {"AC-US1-01"},
		"US2/AC1": {
			"pays (US2/AC1)", "TestUS2_AC1_Pays", "test_us2_ac1", "US2-AC1", "TestUS2AC1", "US2 - Pay > AC1: pays", "us2_test.go > TestAC1",
			"User Story 2, Scenario 1", "US2.1", "US2-AS1", "用户故事2 场景1",
		},
		"US2/AC1; US2/AC2; US2/AC3": {"US2/AC1..AC3", "US2/AC1, AC2, AC3"},
		"US1/AC2; US2/AC1":          {"US1/AC2 and US2/AC1"},
		"3.2":                       {"Requirement 3.2", "TestReq3_2", "test_requirement_3_2_pays", "3.2: pays", "[3.2] pays", "shelving/3.2", "验证需求：3.2", "AC 3.2", "R3.2"},
		"3.10":                      {"Requirements: 3.10"},
		"3.1; 3.2":                  {"Validates: Requirements 3.1, 3.2", "付款（需求 3.1、3.2）", "**Validates: Requirements 3.1 and 3.2**"},
		"3.1; 3.2; 3.3":             {"Requirements 3.1-3.3"},
		"Lend / Card expired": {
			"card expired", "TestCardExpired", "test_card_expired", "Scenario: Card expired", "TestLend_CardExpired", "Card expired: is refused",
			"TestLending_CardExpired_IsRefused", "test_lend_scenario_card_expired",
		},
		"Lend / Success":          {"Scenario: Success", "Lend > success", "TestLend_Success"},
		"Return / Unknown member": {"Return > unknown member", "Return: Unknown member", "test_return_unknown_member"},
		"借书 / 读者证过期":              {"读者证过期", "场景：读者证过期", "Test_借书_读者证过期", "test_读者证过期"},

		"Lend / A member at the limit is refused, politely": {"checks that a member at the limit is refused politely at the desk"},

		"LOAN-007-2": {"test_LOAN_007_2", "test_loan_007_2_refuses", "TestLOAN007_2", "LOAN-007-2"},
		"R-101":      {"TestR101", "test_r_101", "R-101: merges"},
		"A-301":      {"TestA301_Timeout", "A-301"},
		"": {
			"AC-1.2.3", "AC-1.4", "AC-PAY-03", "costs 3.2 euros", "3.2 is rounded", "version 3.1.2", "Requirement 3.2.1", "Property 3: Requirement 3",
			"US2", "US3/AC1", "FR-001", "success", "TestSuccess", "unknown member", "warns before the card expired", "test_card_expired_yesterday_is_fine",
			"returns a 301", "TestUser101", "test_LOAN_007_21", "LOAN-007",
		},
	} {
		for _, text := range texts {
			assert.Equal(t, want, resolve(v, text), text)
			assert.True(t, want == "" || v.MayCite([]byte("it(`"+text+"`, run)\n")), text)
		}
	}
	assert.False(t, v.MayCite([]byte("func TestTotal(t *testing.T) { want := 3.2 }")))
}

func TestWhatIsSpelledBindsToThatCriterionAlone(t *testing.T) {
	v := cite.New(all)
	for _, s := range all {
		for _, criterion := range s.Criteria {
			for _, style := range []cite.Style{cite.Title, cite.Camel, cite.Snake} {
				spelled := cite.Spell(s, criterion, style)
				assert.Equal(t, criterion.ID, resolve(v, spelled), spelled)
				assert.True(t, style == cite.Title || !strings.ContainsAny(spelled, " ./-:,"), spelled)
			}
		}
	}
}

func TestRandomIDsAreNeverConfused(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	for range 200 {
		form := []struct {
			dialect spec.Dialect
			pattern string
		}{{spec.Kiro, "%d.%d"}, {spec.SpecKit, "US%d/AC%d"}, {spec.FreeForm, "AC-%d.%d"}, {spec.FreeForm, "AC-X%d-%02d"}}[random.IntN(4)]
		s := specOf(form.dialect, "pay")
		for _, n := range random.Perm(144)[:20] {
			s.Criteria = append(s.Criteria, spec.Criterion{ID: fmt.Sprintf(form.pattern, n/12+1, n%12+1)})
		}
		v := cite.New([]*spec.Spec{s})
		for _, criterion := range s.Criteria {
			spelled := cite.Spell(s, criterion, cite.Style(random.IntN(3)))
			citations := v.Citations("", spelled)
			require.Len(t, citations, 1, spelled)
			require.Equal(t, criterion.ID, v.Resolve(s, citations[0].Key), spelled)
		}
	}
}

func TestSelect(t *testing.T) {
	for _, c := range []struct {
		s             *spec.Spec
		list          string
		want, unknown string
	}{
		{plain, "AC-1..2", "AC-1; AC-2", ""},
		{plain, "AC-1, AC-9", "AC-1", "AC-9"},
		{plain, "all but AC-3", "", "all but AC-3"},
		{stories, "US1", "US1/AC1; US1/AC2", ""},
		{stories, "User Story 1, US2/AC1, AC3", "US1/AC1; US1/AC2; US2/AC1; US2/AC3", ""},
		{stories, "renew/US2/AC1..AC2", "US2/AC1; US2/AC2", ""},
		{stories, "US7", "", "US7"},
		{kiro, "3.1、3.10", "3.1; 3.10", ""},
		{kiro, "Requirement 2 and 3.1-3.3", "2.1; 3.1; 3.2; 3.3", ""},
		{freeForm, "AC-1.2, ac-pay-1", "AC-1.2; AC-PAY-01", ""},
		{openSpec, "Return, Scenario: Card expired", "Return / Unknown member; Lend / Card expired", ""},
		{openSpec, "A member at the limit is refused, politely", "Lend / A member at the limit is refused, politely", ""},
		{module, "A-301", "A-301", ""},
	} {
		chosen, unknown := cite.Select(c.list, []*spec.Spec{c.s})
		var ids []string
		for _, choice := range chosen {
			ids = append(ids, choice.ID)
		}
		assert.Equal(t, c.want, strings.Join(ids, "; "), c.list)
		assert.Equal(t, c.unknown, strings.Join(unknown, "; "), c.list)
	}
}

func FuzzCitations(f *testing.F) {
	for _, seed := range []string{"US2/AC1..AC3", "Requirements 3.1-3.3", "Lend: Card expired", "AC-1.1/2 to AC-1.3", "需求：3.1\xff"} {
		f.Add("US1", seed)
	}
	v := cite.New(all)
	f.Fuzz(func(t *testing.T, within, text string) {
		for _, citation := range v.Citations(within, text) {
			require.True(t, strings.HasPrefix(spec.Fold(text), citation.Before))
		}
		cite.Select(text, all)
	})
}

func BenchmarkMayCite(b *testing.B) {
	v := cite.New(all)
	content := []byte(strings.Repeat("func TestCache(t *testing.T) { account := hmac256(actual, \"付款：\") }\n", 15_000))
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		v.MayCite(content)
	}
}

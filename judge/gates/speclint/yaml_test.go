package speclint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/change"
	"lattice/judge/spec"
)

const (
	assertionsYAML = `spec_id: PAY-1
preconditions: [the cart is open]
input_contract:
  card: string, 长度 12-19
output_contract:
  failure: {error_code: "enum[DECLINED, EXPIRED]"}
acceptance_assertions:
  - a good card pays the cart
`
	moduleYAML = `module:
  id: PAY-1
  version: 1.9.0
  depends_on: []
interfaces:
  - name: pay
    desc: Pays.
    request: {card: string, description: string, type: string}
    response:
      receipt: {type: string, desc: its number}
    errors: [DECLINED, EXPIRED]
acceptance:
  - {id: A-1, desc: a good card pays the cart}
`
)

func (c scenario) addModules(t *testing.T, to *change.Change) {
	t.Helper()
	parse := func(file, text string) *spec.Spec {
		s, err := spec.Parse(file, []byte(text))
		require.NoError(t, err)
		return s
	}
	if c.tip != "" {
		to.Specs[0].Tip = parse(c.file, c.tip)
	}
	for i, text := range c.others {
		to.HeadSpecs = append(to.HeadSpecs, parse(fmt.Sprintf("specs/other%d.yaml", i), text))
	}
}

func yamlScenarios() map[string]scenario {
	const unraised = "fail version-not-raised a.yaml:3"
	assertions := map[string]scenario{
		"sound":              {},
		"invalid":            {added: "a: [", want: with("fail unreadable a.yaml:9")},
		"no id":              {edits: with("spec_id", "title"), want: with("fail missing-field a.yaml:1")},
		"no preconditions":   {edits: with("preconditions", "notes"), want: with("fail missing-field a.yaml:1")},
		"an empty field":     {edits: with(" [the cart is open]", ""), want: with("fail missing-field a.yaml:2")},
		"stated as none":     {edits: with("the cart is open", "")},
		"no assertion":       {edits: with("- a good card pays the cart", "[]"), want: with("fail missing-field a.yaml:7")},
		"lacking on base":    {edits: with("input_contract", "in"), base: strings.Replace(assertionsYAML, "input_contract", "in", 1), want: with("advice missing-field a.yaml:1")},
		"misnumbered":        {added: "  - 3. a bad card does not", want: with("advice misnumbered a.yaml:9")},
		"a status of theirs": {added: "status: active", want: with("advice unknown-status a.yaml:9")},
		"a shared id":        {others: with(assertionsYAML), want: with("fail shared-id a.yaml:1")},
		"a replaced id":      {others: with(assertionsYAML + "deprecated: true")},
		"an open enum":       {edits: with("EXPIRED", "EXPIRED, etc."), want: with("advice open-enum a.yaml:6")},
		"open in Chinese":    {edits: with("EXPIRED", "EXPIRED等"), want: with("advice open-enum a.yaml:6")},
		"open after it":      {edits: with("EXPIRED]", "EXPIRED] 等"), want: with("advice open-enum a.yaml:6")},
		"one foreign value":  {edits: with("EXPIRED", "已过期"), want: with("advice non-ascii-enum a.yaml:6")},
		"vague":              {added: "  - the receipt comes quickly", want: with("advice vague a.yaml:9")},
		"undecided":          {edits: with("string, 长度 12-19", "todo"), want: with("advice placeholder a.yaml:4")},
	}
	modules := map[string]scenario{
		"sound":               {},
		"a repeated id":       {added: "business_rules:\n  - {id: a-1, desc: x}", want: with("fail duplicate-id a.yaml:15")},
		"a missing id":        {added: "  - desc: a bad card does not", want: with("fail unreadable-id a.yaml:14")},
		"no criteria":         {edits: with("acceptance:", "notes:"), want: with("fail no-criteria a.yaml:1")},
		"open errors":         {edits: with("EXPIRED", "EXPIRED, ..."), want: with("advice open-enum a.yaml:11")},
		"a field retyped":     {base: moduleYAML, edits: with("card: string", "card: int"), want: with(unraised)},
		"a field dropped":     {base: moduleYAML, edits: with("description: string, ", ""), want: with(unraised)},
		"an error added":      {base: moduleYAML, edits: with("EXPIRED", "EXPIRED, STOLEN"), want: with(unraised)},
		"a version lowered":   {base: moduleYAML, edits: with("name: pay", "name: buy", "1.9.0", "1.8.9"), want: with(unraised)},
		"a version dropped":   {base: moduleYAML, edits: with("name: pay", "name: buy", "version", "owner"), want: with("fail version-not-raised a.yaml:1")},
		"a version raised":    {base: moduleYAML, edits: with("name: pay", "name: buy", "1.9.0", "1.10")},
		"taken on the base":   {base: moduleYAML, tip: strings.Replace(moduleYAML, "1.9.0", "2.0.0", 1), edits: with("name: pay", "name: buy", "1.9.0", "2.0.0"), want: with(unraised)},
		"only reworded":       {base: moduleYAML, edits: with("Pays.", "Pays a cart. # once", "its number", "its id", "DECLINED, EXPIRED", `"EXPIRED",DECLINED`, "good", "valid")},
		"a known dependency":  {edits: with("[]", "[carts]"), others: with("module: {id: CART-1, name: carts}")},
		"an unknown one":      {edits: with("[]", "[MAIL, SMS]"), want: with("advice unknown-dependency a.yaml:4")},
		"unknown on the base": {edits: with("[]", "[MAIL]"), base: strings.Replace(moduleYAML, "[]", "[MAIL]", 1)},
	}
	all := map[string]scenario{}
	for source, group := range map[string]map[string]scenario{assertionsYAML: assertions, moduleYAML: modules} {
		for name, c := range group {
			c.source, c.file = source, "specs/pay/a.yaml"
			all["YAML "+source[:len("module")]+" "+name] = c
		}
	}
	return all
}

func TestVersionsAreOrdered(t *testing.T) {
	rising := []string{"", "0.1", "v1", "1.0.1-2", "1.0.1-rc.2", "1.0.1-rc.10", "1.0.1", "1.2-beta", "1.2", "1.10", "2", "2026-01-05", "2026-02-01"}
	for i, low := range rising {
		for _, high := range rising[i+1:] {
			assert.Negative(t, compareVersions(low, high), "%s and %s", low, high)
		}
	}
	assert.Zero(t, compareVersions("V1.02", "1.2.0+build.7"))
}

package dashboard

import (
	"fmt"
	"net/url"

	"lattice/app/history"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

const specsPerPage = 20

// runTable is a list of runs.
type runTable struct {
	*visit
	Runs []history.Summary
	// Current is the id of the run whose page this is, if any.
	Current string
}

func (v *visit) runs(query url.Values) (document, error) {
	verdict := query.Get("verdict")
	var list history.RunList
	shown, err := v.section("Runs", runsTarget, query, func(filter history.Filter) (err error) {
		list, err = v.history.Runs(v.ctx, history.RunFilter{Filter: filter, Verdict: evidence.Verdict(verdict)}, history.Page{After: query.Get("after")})
		return err
	})
	if err != nil {
		return document{}, err
	}
	options := []choice{{Text: "Any"}}
	for _, option := range []evidence.Verdict{evidence.VerdictPass, evidence.VerdictFail, evidence.VerdictNeedsHuman, evidence.VerdictError} {
		options = append(options, choice{Text: verdictLabel(option, false).Word, Value: string(option)})
	}
	shown.Fields = append(shown.Fields, newField("Verdict", "verdict", verdict, options))
	shown.Narrowed = shown.Narrowed || verdict != ""
	shown.continueAfter(list.Next, query)
	return page("runs", struct {
		section
		Table runTable
	}{shown, runTable{visit: v, Runs: list.Runs}})
}

type specCard struct {
	history.Spec
	source
	Table criteriaTable
	Label plain.Label
}

func (v *visit) specs(query url.Values) (document, error) {
	var list history.SpecList
	shown, err := v.section("Specs", specsTarget, query, func(filter history.Filter) (err error) {
		list, err = v.history.Specs(v.ctx, filter, history.Page{After: query.Get("after"), Size: specsPerPage})
		return err
	})
	if err != nil {
		return document{}, err
	}
	shown.continueAfter(list.Next, query)
	var cards []specCard
	for _, spec := range list.Specs {
		files := v.source(spec.Run)
		cards = append(cards, specCard{spec, files, newCriteriaTable(spec.Criteria, files), specLabel(spec.Criteria)})
	}
	return page("specs", struct {
		section
		Specs []specCard
	}{shown, cards})
}

// specLabel has the tone of the spec's worst criterion.
func specLabel(criteria []evidence.Criterion) plain.Label {
	tone, covered, live := plain.Good, 0, 0
	for _, criterion := range criteria {
		if criterion.State == evidence.StateDeprecated {
			continue
		}
		tone, live = min(tone, plain.State(criterion).Tone), live+1
		if criterion.State.Covered() {
			covered++
		}
	}
	return plain.Label{Word: fmt.Sprintf("%d of %d with a passing test", covered, live), Tone: tone}
}

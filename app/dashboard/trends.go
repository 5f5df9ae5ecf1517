package dashboard

import (
	"fmt"
	"math"
	"net/url"

	"lattice/app/dashboard/chart"
	"lattice/app/history"
	"lattice/judge/terminal/plain"
)

// measure is one chart's subject.
type measure struct {
	title, meaning string
	unit           chart.Unit
	// Either value is one series, or parts are several.
	value func(history.Measures) (float64, bool)
	parts func(history.Point) map[string]int
}

func counted(count func(history.Measures) int) func(history.Measures) (float64, bool) {
	return func(m history.Measures) (float64, bool) { return float64(count(m)), true }
}

// measures calls a change what the reader knows it as.
func measures(changes string) []measure {
	return []measure{
		{title: "First-pass rate", meaning: "of " + changes + " passed at the first attempt", unit: chart.Share, value: history.Measures.FirstPassRate},
		{title: "Retries to green", meaning: "on average, before the first pass", unit: chart.Mean, value: history.Measures.RetriesToGreen},
		{title: "With a spec", meaning: "of " + changes + " had a spec", unit: chart.Share, value: history.Measures.SpecShare},
		{title: "Blocks by gate", meaning: "raised against runs", parts: func(p history.Point) map[string]int { return p.BlocksByGate }},
		{title: "Blocks by category", meaning: "the same, by kind of failure", parts: func(p history.Point) map[string]int { return p.BlocksByCategory }},
		{title: "Escalations", meaning: "handed to a person", value: counted(func(m history.Measures) int { return m.Escalations })},
		{title: "Waivers", meaning: "of findings, by a maintainer", value: counted(func(m history.Measures) int { return m.Waivers })},
		{title: "Escaped defects", meaning: "linked to a run afterwards", value: counted(func(m history.Measures) int { return m.EscapedDefects })},
		{title: "Lessons cited", meaning: "for a failure that was seen before", value: counted(func(m history.Measures) int { return m.LessonsCited })},
	}
}

// trend is a chart, and its figure for the whole period.
type trend struct {
	chart.Chart
	Figure, Meaning string
}

func (m measure) at(point history.Point) float64 {
	if value, known := m.value(point.Measures); known {
		return value
	}
	return math.NaN()
}

func (m measure) over(series history.Series) trend {
	t := trend{Chart: chart.Chart{Title: m.title, Unit: m.unit}, Meaning: m.meaning}
	for _, point := range series.Points {
		t.Periods = append(t.Periods, point.Start.Format("2 Jan 2006"))
	}
	line := func(name string, value func(history.Point) float64) chart.Series {
		s := chart.Series{Name: plain.Line(name, plain.NameBytes)}
		for _, point := range series.Points {
			s.Values = append(s.Values, value(point))
		}
		return s
	}
	if m.parts == nil {
		t.Figure, t.Series = m.unit.Format(m.at(series.Total)), []chart.Series{line(m.title, m.at)}
		return t
	}
	var total int
	for name, count := range m.parts(series.Total) {
		total += count
		t.Series = append(t.Series, line(name, func(p history.Point) float64 { return float64(m.parts(p)[name]) }))
	}
	t.Figure, t.Series = m.unit.Format(float64(total)), chart.Largest(t.Series)
	return t
}

func (v *visit) trends(query url.Values) (document, error) {
	var series history.Series
	shown, err := v.section("Trends", trendsTarget, query, func(filter history.Filter) (err error) {
		series, err = v.history.Series(v.ctx, filter, history.Auto)
		return err
	})
	if err != nil {
		return document{}, err
	}
	change, changes := "pull request", "pull requests"
	if v.Local() {
		change, changes = "branch", "branches"
	}
	content := struct {
		section
		Scope  string
		Trends []trend
	}{section: shown}
	if total := series.Total; total.Runs > 0 {
		content.Scope = fmt.Sprintf("%s and %s, by %s.", plain.Count(total.Runs, "run", ""), plain.Count(total.Changes, change, changes), series.Interval)
		for _, m := range measures(changes) {
			content.Trends = append(content.Trends, m.over(series))
		}
	}
	return page("trends", content)
}

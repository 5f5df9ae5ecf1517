// Package chart draws values over time as SVG, with the same numbers in a table.
// Coordinates are percentages, so a chart fits any width and its text keeps its size.
package chart

import (
	"cmp"
	_ "embed"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Unit is what a chart's values are.
type Unit int

// Counts are drawn as stacked bars, and the others as a line.
const (
	Count Unit = iota
	Share
	Mean
)

// Format writes a value. NaN is a period with nothing to measure.
func (u Unit) Format(value float64) string {
	switch {
	case math.IsNaN(value):
		return "–"
	case u == Share:
		// Rounded down, so that 100% means all.
		return humanize.Ftoa(math.Floor(value*100+1e-9)) + "%"
	default:
		return humanize.Commaf(math.Round(value*10) / 10)
	}
}

// Series has one value for each period.
type Series struct {
	Name   string
	Values []float64
}

// Total is the sum of a series of counts.
func (s Series) Total() (total float64) {
	for _, value := range s.Values {
		total += value
	}
	return total
}

// Chart is some series over the same periods.
type Chart struct {
	Title   string
	Unit    Unit
	Periods []string
	Series  []Series
}

// colours is how many series the style sheet tells apart.
const colours = 6

// Largest orders series of counts, and merges those that no colour is left for.
func Largest(series []Series) []Series {
	series = slices.SortedFunc(slices.Values(series), func(a, b Series) int {
		return cmp.Or(cmp.Compare(b.Total(), a.Total()), cmp.Compare(a.Name, b.Name))
	})
	if len(series) <= colours {
		return series
	}
	others := Series{Name: "all others", Values: make([]float64, len(series[0].Values))}
	for _, small := range series[colours-1:] {
		for i, value := range small.Values {
			others.Values[i] += value
		}
	}
	return append(series[:colours-1], others)
}

//go:embed chart.html
var source string

var figure = template.Must(template.New("chart").Parse(source))

// HTML is the drawing, its legend and its table.
func (c Chart) HTML() (template.HTML, error) {
	var html strings.Builder
	err := figure.Execute(&html, c.draw())
	return template.HTML(html.String()), err
}

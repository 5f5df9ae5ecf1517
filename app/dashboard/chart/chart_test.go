package chart

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCountsStackUpToARoundTop(t *testing.T) {
	d := Chart{Periods: []string{"1 Jan", "2 Jan"}, Series: []Series{{"proof", []float64{10, 0}}, {"lint", []float64{20, 4}}}}.draw()
	assert.Equal(t, []mark{{Y: 100, Text: "0"}, {Y: 50, Text: "20"}, {Y: 0, Text: "40"}}, d.Ticks)
	assert.Equal(t, []bar{
		{mark{19, 75, "1 Jan, proof: 10"}, 12, 25, 0},
		{mark{19, 25, "1 Jan, lint: 20"}, 12, 50, 1},
		{mark{69, 90, "2 Jan, lint: 4"}, 12, 10, 1},
	}, d.Bars)
}

func TestAPeriodWithNothingToMeasureIsNotZero(t *testing.T) {
	c := Chart{Unit: Share, Periods: []string{"a", "b", "c", "d"}, Series: []Series{{"<rate>", []float64{0.29, math.NaN(), 0, 0.999}}}}
	assert.Len(t, c.draw().Dots, 3)
	html, err := c.HTML()
	require.NoError(t, err)
	assert.Regexp(t, `>a</th><td>29%</td>.*>b</th><td>–</td>.*>c</th><td>0%</td>.*>d</th><td>99%</td>`, html)
	assert.NotRegexp(t, `NaN|<rate>`, html)
}

func TestSmallSeriesMergeAndNothingIsLost(t *testing.T) {
	var series []Series
	for i := range 8 {
		series = append(series, Series{fmt.Sprint("gate ", i), []float64{float64(i), 1}})
	}
	largest := Largest(series)
	require.Len(t, largest, colours)
	assert.Equal(t, "gate 7", largest[0].Name)
	assert.Equal(t, Series{"all others", []float64{3, 3}}, largest[colours-1])
}

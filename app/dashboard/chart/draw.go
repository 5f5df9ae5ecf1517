package chart

import (
	"math"
	"strconv"
)

// percent is a coordinate, from the plot's top left.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

type drawing struct {
	Chart
	Ticks []mark
	Bars  []bar
	Lines []line
	Dots  []mark
	// First and Last name the periods at the ends. Last is empty when there is only one.
	First, Last string
}

type mark struct {
	X, Y percent
	Text string
}

type bar struct {
	mark
	Width, Height percent
	Colour        int
}

type line struct{ From, To mark }

const (
	barShare  = 0.7
	widestBar = 12
)

func (c Chart) draw() drawing {
	d, top := drawing{Chart: c}, c.top()
	height := func(value float64) percent { return percent(100 * value / top) }
	for _, value := range []float64{0, top / 2, top} {
		d.Ticks = append(d.Ticks, mark{Y: 100 - height(value), Text: c.Unit.Format(value)})
	}
	slot := 100 / percent(len(c.Periods))
	for i, period := range c.Periods {
		middle, floor := slot*(percent(i)+0.5), percent(100)
		if i == 0 {
			d.First = period
		} else {
			d.Last = period
		}
		for colour, series := range c.Series {
			value := series.Values[i]
			point := mark{X: middle, Y: floor - height(value), Text: period + ", " + series.Name + ": " + c.Unit.Format(value)}
			switch {
			case c.Unit == Count && value > 0:
				width := min(slot*barShare, widestBar)
				point.X, floor = middle-width/2, point.Y
				d.Bars = append(d.Bars, bar{mark: point, Width: width, Height: height(value), Colour: colour})
			case c.Unit != Count && !math.IsNaN(value):
				if len(d.Dots) > 0 {
					d.Lines = append(d.Lines, line{d.Dots[len(d.Dots)-1], point})
				}
				d.Dots = append(d.Dots, point)
			}
		}
	}
	return d
}

// top is the end of the axis: a round number whose half is a whole one.
func (c Chart) top() float64 {
	if c.Unit == Share {
		return 1
	}
	highest := 2.0
	for i := range c.Periods {
		var stack float64
		for _, series := range c.Series {
			stack += series.Values[i]
		}
		if stack > highest {
			highest = stack
		}
	}
	step := 2 * math.Pow(10, math.Floor(math.Log10(highest/2)))
	return math.Ceil(highest/step) * step
}

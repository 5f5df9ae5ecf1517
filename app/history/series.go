package history

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lattice/app/database"
)

// Interval is the width of a Point, in UTC. A week starts on Monday.
type Interval string

// The intervals. Auto takes days for up to 92 days, weeks for up to two years, and then months.
const (
	Auto  Interval = ""
	Day   Interval = "day"
	Week  Interval = "week"
	Month Interval = "month"
)

// Point holds the measures of one interval.
type Point struct {
	Start time.Time `json:"start,omitzero"`
	Measures
	// A block is one pair of gate and category among the findings that stopped
	// a run when its verdict was first given. Both maps count the same blocks.
	BlocksByGate     map[string]int `json:"blocks_by_gate"`
	BlocksByCategory map[string]int `json:"blocks_by_category"`
}

func newPoint(start time.Time) Point {
	return Point{Start: start, BlocksByGate: map[string]int{}, BlocksByCategory: map[string]int{}}
}

// Series is the measures over time.
type Series struct {
	Interval Interval `json:"interval"`
	// Points has every interval from the first with a run to the last, empty ones too.
	Points []Point `json:"points"`
	Total  Point   `json:"total"`
}

type dayMeasures struct {
	day int64
	Measures
}

type dayBlocks struct {
	day int64
	Block
	count int
}

// Series measures the selected runs. The filter's times are widened to whole days in UTC.
func (h *History) Series(ctx context.Context, filter Filter, interval Interval) (Series, error) {
	where := filter.days()
	var days []dayMeasures
	var blocks []dayBlocks
	var both errgroup.Group
	both.Go(func() (err error) {
		days, err = database.List(ctx, h.db, func(d *dayMeasures) []any { return append(d.fields(), &d.day) },
			`SELECT `+sums(measureColumns)+`, day FROM history_days WHERE `+where.String()+` GROUP BY day ORDER BY day`, where.args...)
		return err
	})
	both.Go(func() (err error) {
		blocks, err = database.List(ctx, h.db, func(b *dayBlocks) []any { return []any{&b.day, &b.Gate, &b.Category, &b.count} },
			`SELECT day, gate, category, SUM(blocks) FROM history_blocks WHERE `+where.String()+` GROUP BY day, gate, category`, where.args...)
		return err
	})
	if err := both.Wait(); err != nil {
		return Series{}, err
	}
	return newSeries(interval, days, blocks), nil
}

func newSeries(interval Interval, days []dayMeasures, blocks []dayBlocks) Series {
	var first, last int64 = 1, 0
	if len(days) > 0 {
		first, last = days[0].day, days[len(days)-1].day
	}
	series := Series{Interval: interval.spanning(last - first), Points: []Point{}, Total: newPoint(time.Time{})}
	index := map[int64]int{}
	for day := first; day <= last; day++ {
		start := series.Interval.start(startOf(day))
		if day == first || start.Equal(startOf(day)) {
			series.Points = append(series.Points, newPoint(start))
		}
		index[day] = len(series.Points) - 1
	}
	for _, day := range days {
		series.Points[index[day.day]].add(day.Measures)
		series.Total.add(day.Measures)
	}
	// A run that is saved between the two queries can bring a day of its own.
	for _, block := range slices.DeleteFunc(blocks, func(b dayBlocks) bool { return b.day < first || b.day > last }) {
		for _, point := range []Point{series.Points[index[block.day]], series.Total} {
			point.BlocksByGate[block.Gate] += block.count
			point.BlocksByCategory[block.Category] += block.count
		}
	}
	return series
}

func (i Interval) spanning(days int64) Interval {
	switch {
	case i != Auto:
		return i
	case days < 92:
		return Day
	case days < 731:
		return Week
	default:
		return Month
	}
}

func (i Interval) start(day time.Time) time.Time {
	switch i {
	case Week:
		return day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
	case Month:
		return day.AddDate(0, 0, 1-day.Day())
	default:
		return day
	}
}

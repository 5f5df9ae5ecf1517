package metrics

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"lattice/app/store"
)

// WatchQueues has the backlog read at each scrape. All processes on one database report the same.
func (m *Metrics) WatchQueues(read func(context.Context) ([]store.Backlog, error), names ...string) {
	labels := []string{"queue", "state"}
	m.registry.MustRegister(queues{
		read: read, names: names,
		jobs: prometheus.NewDesc("lattice_queue_jobs", "Jobs that are waiting or running.", labels, nil),
		age:  prometheus.NewDesc("lattice_queue_oldest_seconds", "Time since the oldest of them was queued.", labels, nil),
	})
}

type queues struct {
	read      func(context.Context) ([]store.Backlog, error)
	names     []string
	jobs, age *prometheus.Desc
}

func (q queues) Describe(out chan<- *prometheus.Desc) {
	out <- q.jobs
	out <- q.age
}

func (q queues) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	backlogs, err := q.read(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(q.jobs, err)
		return
	}
	// An idle service shows zeros, so that a missing series means a fault.
	for _, queue := range q.names {
		if !slices.ContainsFunc(backlogs, func(b store.Backlog) bool { return b.Queue == queue && b.State == "available" }) {
			backlogs = append(backlogs, store.Backlog{Queue: queue, State: "available"})
		}
	}
	for _, backlog := range backlogs {
		out <- prometheus.MustNewConstMetric(q.jobs, prometheus.GaugeValue, float64(backlog.Jobs), backlog.Queue, backlog.State)
		out <- prometheus.MustNewConstMetric(q.age, prometheus.GaugeValue, backlog.Oldest, backlog.Queue, backlog.State)
	}
}

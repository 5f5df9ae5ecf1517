// Package metrics tells Prometheus how the service is doing. No label takes its
// values from outside, so the number of series is fixed.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"lattice/judge/evidence"
)

// Metrics are those of one process.
type Metrics struct {
	registry   *prometheus.Registry
	deliveries *prometheus.HistogramVec
	runs       *prometheus.HistogramVec
	calls      *prometheus.CounterVec
	disk       *prometheus.GaugeVec
	budget     prometheus.Gauge
	limits     rateLimits
}

// New starts at zero.
func New(version string) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	create := promauto.With(m.registry)
	create.NewGauge(prometheus.GaugeOpts{
		Name: "lattice_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	m.deliveries = create.NewHistogramVec(prometheus.HistogramOpts{
		Name: "lattice_delivery_seconds", Help: "Time to answer a webhook, by the status of the answer.", Buckets: prometheus.DefBuckets,
	}, []string{"code"})
	m.runs = create.NewHistogramVec(prometheus.HistogramOpts{
		Name: "lattice_run_seconds", Help: "Time to judge, by verdict.", Buckets: prometheus.ExponentialBuckets(1, 2, 14),
	}, []string{"verdict"})
	m.calls = create.NewCounterVec(prometheus.CounterOpts{
		Name: "lattice_github_requests_total", Help: "Calls to GitHub's API. The code is 0 when there was no answer.",
	}, []string{"kind", "method", "code"})
	create.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "lattice_github_rate_limit_remaining", Help: "Requests left to the installation that has fewest, or NaN when none is known.",
	}, m.limits.lowest)
	m.disk = create.NewGaugeVec(prometheus.GaugeOpts{Name: "lattice_disk_bytes", Help: "What counts against the disk budget."}, []string{"kind"})
	m.budget = create.NewGauge(prometheus.GaugeOpts{Name: "lattice_disk_budget_bytes", Help: "The disk budget of a worker."})
	// Prometheus sees no increase in a series that starts with its first event.
	for _, verdict := range []evidence.Verdict{evidence.VerdictPass, evidence.VerdictFail, evidence.VerdictNeedsHuman, evidence.VerdictError} {
		m.runs.WithLabelValues(string(verdict))
	}
	for _, code := range []string{"200", "400", "500"} {
		m.deliveries.WithLabelValues(code)
	}
	return m
}

// Handler serves what it can, even while the database is down.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, Registry: m.registry})
}

// Deliveries measures the webhook's handler.
func (m *Metrics) Deliveries(hook http.Handler) http.Handler {
	return promhttp.InstrumentHandlerDuration(m.deliveries, hook)
}

// RunEnded counts a verdict.
func (m *Metrics) RunEnded(report *evidence.Report) {
	m.runs.WithLabelValues(string(report.Verdict)).Observe(report.EndedAt.Sub(report.StartedAt).Seconds())
}

// SetDisk records a worker's use of its budget, in bytes.
func (m *Metrics) SetDisk(budget, mirrors, caches, logs int64) {
	m.budget.Set(float64(budget))
	for kind, bytes := range map[string]int64{"mirrors": mirrors, "caches": caches, "logs": logs} {
		m.disk.WithLabelValues(kind).Set(float64(bytes))
	}
}

package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// metrics takes no label value from a request unless it is one of a fixed few.
type metrics struct {
	registry *prometheus.Registry

	requests, findings, mutations, reloads *prometheus.CounterVec
	scheduledViolations, exceptions        *prometheus.CounterVec
	duration                               *prometheus.HistogramVec
	internalErrors                         prometheus.Counter
	policyCurrent, lockCurrent             prometheus.Gauge
	platform                               *prometheus.GaugeVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &metrics{
		registry: registry,
		requests: counter("raygate_admission_requests_total", "Admission requests, by verdict.", "webhook", "kind", "operation", "verdict"),
		findings: counter("raygate_findings_total", "Requests in which a rule found something, by the severity that enforce mode gives it.",
			"rule", "kind", "severity", "mode"),
		mutations:           counter("raygate_mutations_total", "Requests in which a mutation was made.", "mutation", "kind"),
		reloads:             counter("raygate_policy_reloads_total", "Changes of the policy file, by whether they could be applied.", "result"),
		scheduledViolations: counter("raygate_scheduled_job_violations_total", "Jobs of RayCronJobs that broke the policy, by verdict.", "verdict"),
		exceptions:          counter("raygate_exceptions_used_total", "Admitted requests in which an exception lifted an error, by its rule.", "rule"),
		duration: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "raygate_admission_duration_seconds", Help: "Time from a request's headers to its answer.",
			Buckets: []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5},
		}, []string{"webhook"}),
		internalErrors: with.NewCounter(prometheus.CounterOpts{Name: "raygate_internal_errors_total", Help: "Panics and failed look-ups."}),
		platform: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "raygate_platform_info", Help: "The releases that objects are judged for, and what told them.",
		}, []string{"product", "release", "source"}),
		lockCurrent: with.NewGauge(prometheus.GaugeOpts{
			Name: "raygate_lock_current", Help: "0 if the lock file is broken, so that an earlier one is in force, and otherwise 1.",
		}),
		policyCurrent: with.NewGauge(prometheus.GaugeOpts{
			Name: "raygate_policy_current", Help: "1 if the policy in force is the one in the file, 0 if the file is broken.",
		}),
	}
}

// countRequest takes a nil request for one that could not be read.
func (m *metrics) countRequest(webhook string, req *request, result outcome) {
	kind, operation := "other", "other"
	if req != nil && req.judged() {
		kind, operation = req.Kind.Kind, string(req.Operation)
	}
	m.requests.WithLabelValues(webhook, kind, operation, string(result)).Inc()
}

func (m *metrics) observeCertificate(c *certificate) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "raygate_certificate_expiry_timestamp_seconds", Help: "When the serving certificate expires, or 0 while there is none.",
	}, func() float64 {
		if current := c.current.Load(); current != nil {
			return float64(current.Leaf.NotAfter.Unix())
		}
		return 0
	})
}

func (m *metrics) observeCache(resource string, current func() bool) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "raygate_cache_current", Help: "1 if the resource is watched or not installed, 0 if it is stale or unreadable.",
		ConstLabels: prometheus.Labels{"resource": resource},
	}, func() float64 {
		if current() {
			return 1
		}
		return 0
	})
}

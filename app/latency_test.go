package app_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lattice/app/standin"
	"lattice/checks"
	"lattice/judge/manifest"
)

// BenchmarkPush times a push's webhook to the visible check and to the verdict,
// with two trivial commands in the sandbox and GitHub on loopback.
func BenchmarkPush(b *testing.B) {
	w := prepareWorld(b, standin.Files{manifest.Path: rules})
	w.start()
	pull := w.open(honest)
	w.ends(pull, "success")
	apiCalls := func() int {
		return len(slices.DeleteFunc(w.gh.Requests(), func(r standin.Request) bool { return r.Git }))
	}
	callsBefore := apiCalls()
	var toCheck, toVerdict []time.Duration
	for b.Loop() {
		deliveries := w.gh.Hold(func() { pull.Push("More", standin.Files{"notes.txt": fmt.Sprintln(len(toCheck))}) })
		start := time.Now()
		w.gh.Deliver(deliveries...)
		_, err := pull.Wait(w.ctx, func(view standin.PullView) bool { return len(view.Checks) > 0 })
		require.NoError(b, err)
		toCheck = append(toCheck, time.Since(start))
		check, err := pull.WaitCheck(w.ctx, checks.Name)
		require.NoError(b, err)
		toVerdict = append(toVerdict, time.Since(start))
		require.Equal(b, "success", check.Conclusion)
	}
	for unit, times := range map[string][]time.Duration{"ms-to-check": toCheck, "ms-to-verdict": toVerdict} {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-"+unit)
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-"+unit)
	}
	b.ReportMetric(float64(apiCalls()-callsBefore)/float64(len(toCheck)), "api-calls/op")
}

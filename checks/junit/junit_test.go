package junit

import (
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/terminal/reporttest"
)

func render(t *testing.T, report evidence.Report) (string, suites) {
	t.Helper()
	content, err := Render(report)
	require.NoError(t, err)
	var read suites
	require.NoError(t, xml.Unmarshal(content, &read))
	return string(content), read
}

func TestAFailedRun(t *testing.T) {
	content, _ := render(t, reporttest.Red())
	reporttest.Golden(t, "red.xml", content)
}

func TestOnlyAPassIsGreen(t *testing.T) {
	escalated := reporttest.Decided(reporttest.Green(), evidence.Decisions{Escalation: &evidence.Escalation{By: "author"}})
	for _, report := range []evidence.Report{reporttest.Green(), reporttest.Red(), reporttest.Approved(), reporttest.Broken(), escalated, {}} {
		_, read := render(t, report)
		assert.Equal(t, report.Verdict == evidence.VerdictPass, read.Failures+read.Errors == 0, report.Headline)
	}
}

func TestHostileReportsStayText(t *testing.T) {
	hostile := reporttest.NewHostile(1)
	for range 200 {
		report := hostile.Report()
		report.Steps[0].Summary += "\n[[ATTACHMENT|notes.txt]]"
		content, read := render(t, report)
		cases := 0
		for _, s := range read.Suites {
			assert.Len(t, s.Cases, s.Tests)
			cases += s.Tests
		}
		assert.Equal(t, 1+len(report.Steps)+len(report.Criteria), cases)
		assert.NotContains(t, content, "[[ATTACHMENT|")
	}
}

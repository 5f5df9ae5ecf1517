package sarif

import (
	"bytes"
	"encoding/json"
	"net/url"
	"regexp"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/terminal/reporttest"
)

func render(t *testing.T, report evidence.Report) ([]byte, run) {
	t.Helper()
	content, err := Render(report, map[string]string{"test-failed": "A test failed."})
	require.NoError(t, err)
	var read log
	require.NoError(t, json.Unmarshal(content, &read))
	require.Len(t, read.Runs, 1)
	return content, read.Runs[0]
}

func TestEveryLogFitsTheSchemaAndCodeScanning(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("../../.tools/github/sarif-2.1.0.json")
	require.NoError(t, err, "run `make test`, which fetches the schema")
	validate := func(content []byte) error {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(content))
		require.NoError(t, err)
		return schema.Validate(document)
	}
	reports, hostile := []evidence.Report{reporttest.Green(), reporttest.Red(), reporttest.Approved(), reporttest.Broken()}, reporttest.NewHostile(1)
	for range 200 {
		reports = append(reports, hostile.Report())
	}
	escaped := regexp.MustCompile(`\\.|\{\{|\}\}`)
	for _, report := range reports {
		content, r := render(t, report)
		require.NoError(t, validate(content))
		require.Len(t, r.Results, len(report.Findings))
		described := map[string]bool{}
		for _, rule := range r.Tool.Driver.Rules {
			described[rule.ID] = rule.Short.Text != "" && rule.Full.Text != "" && rule.Help.Text != ""
		}
		for _, result := range r.Results {
			assert.True(t, described[result.RuleID])
			assert.NotRegexp(t, `[\[\]{}]|^$`, escaped.ReplaceAllString(result.Message.Text, "x"))
			uri, err := url.Parse(result.Locations[0].Physical.Artifact.URI)
			require.NoError(t, err)
			assert.Equal(t, uri.Path, (&url.URL{Path: uri.Path}).JoinPath().Path, "a clean path")
			assert.Empty(t, uri.Scheme+uri.Host+uri.RawQuery+uri.Fragment)
		}
	}
	content, _ := render(t, reporttest.Red())
	require.Error(t, validate(bytes.Replace(content, []byte(`"error"`), []byte(`"fatal"`), 1)), "the schema can refuse")
}

func TestFindingsBecomeResults(t *testing.T) {
	report := reporttest.Red()
	report.Findings[0].File = "a:b/过期 #1.go"
	_, r := render(t, report)
	var levels, files []string
	for _, result := range r.Results {
		levels, files = append(levels, result.Level), append(files, result.Locations[0].Physical.Artifact.URI)
	}
	assert.Equal(t, []string{"error", "error", "warning", "note"}, levels)
	assert.Equal(t, "a%3Ab/%E8%BF%87%E6%9C%9F%20%231.go", files[0])
	assert.Equal(t, "lattice/manifest.yaml", files[2])
	assert.Equal(t, 31, r.Results[0].Locations[0].Physical.Region.StartLine)
	assert.Equal(t, report.Findings[0].ID, r.Results[0].Fingerprints.Primary)
	assert.Equal(t, "A test failed.", r.Tool.Driver.Rules[0].Help.Text)
	assert.True(t, r.Invocations[0].Successful)

	_, r = render(t, reporttest.Broken())
	assert.False(t, r.Invocations[0].Successful)
}

func TestAHugeReportIsCutAndCounted(t *testing.T) {
	_, r := render(t, reporttest.Filled(func() string { return "x" }, 1, 0, maxResults+7))
	assert.Len(t, r.Results, maxResults)
	assert.Equal(t, "error", r.Results[0].Level)
	notes := r.Invocations[0].Notifications
	assert.Contains(t, notes[len(notes)-1].Message.Text, "7 ")
}

package logs

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/riverqueue/river/rivertype"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLinesStayJSONWithoutSecrets(t *testing.T) {
	basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:anything"))
	for text, want := range map[string]string{
		`the hook's secret is a"b\c d, twice: a"b\c d`:             "the hook's secret is [secret], twice: [secret]",
		"client s3cret-and-more, as sent a%22b%5Cc+d":              "client [secret], as sent [secret]",
		`fatal: bad "ghs_1", ghu_` + strings.Repeat("a.B-_9", 900): `fatal: bad "[secret]", [secret]`,
		"Basic " + basic + " refused":                              "Basic [secret] refused",
		"jwt eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOiIxIn0.c2ln expired":    "jwt [secret] expired",
		`{"Authorization":["token abc"]}`:                          `{"Authorization":["token [secret]"]}`,
		`Get "/callback?code=0a1b&state=x"`:                        `Get "/callback?code=[secret]&state=x"`,
		"cannot parse `postgres://app:p@ss@db/lattice`":            "cannot parse `postgres://app:[secret]@db/lattice`",
		`host=db password='a \' b' user=app`:                       "host=db password=[secret] user=app",
		"key -----BEGIN RSA PRIVATE KEY-----\nMIIE\ncut":           "key [secret]",
		"GET https://api.github.com/repos/a/b: 502 <html>":         "GET https://api.github.com/repos/a/b: 502 <html>",
	} {
		var out bytes.Buffer
		log := zerolog.New(NewSecrets("", `a"b\c d`, "s3cret", "s3cret-and-more\n").Writer(&out))
		log.Warn().Int("pull", 7).Err(errors.New(text)).Strs("all", []string{"", text}).Msg("failed")
		var line struct {
			Pull           int
			Error, Message string
			All            []string
		}
		require.NoError(t, json.Unmarshal(out.Bytes(), &line), out.String())
		assert.Equal(t, []any{7, want, []string{"", want}, "failed"}, []any{line.Pull, line.Error, line.All, line.Message})
		assert.True(t, strings.HasSuffix(out.String(), "}\n"))
	}
}

func TestIdsPassOnlyToJobsThatTheyFit(t *testing.T) {
	cause := trace{Delivery: "d", RepositoryID: 1, Repository: "shop/till", Pull: 7, Run: "r"}
	for args, want := range map[string]trace{
		`{"repository": {"id": 1}, "number": 7}`:                                      cause,
		`{"repository": {"id": 1}, "number": 7, "run": "s"}`:                          {"d", 1, "shop/till", 7, "s"},
		`{"repository": {"id": 1}, "number": 8}`:                                      {"d", 1, "shop/till", 8, ""},
		`{"repository": 1}`:                                                           {"d", 1, "shop/till", 0, ""},
		`{"repository": {"id": 2, "owner": "a", "name": "b"}, "pull": {"number": 7}}`: {"d", 2, "a/b", 7, ""},
		`{}`: {Delivery: "d"},
	} {
		assert.Equal(t, want, cause.narrowed([]byte(args)), args)
	}
}

func TestPanicIsLoggedWithIdsAndWithoutSecrets(t *testing.T) {
	var out bytes.Buffer
	tracer := Tracer{Log: zerolog.New(NewSecrets().Writer(&out))}
	job := &rivertype.JobRow{Kind: "judge", EncodedArgs: []byte(`{"run": "r"}`), Metadata: []byte(`{"trace": {"delivery": "d"}}`)}
	err := tracer.Work(t.Context(), job, func(context.Context) error { panic("with ghs_token") })
	require.EqualError(t, err, "the job panicked")
	assert.Contains(t, out.String(), `"delivery":"d","run":"r","panic":"with [secret]","stack":"goroutine`)
}

// Package contract holds tests to GitHub's own published descriptions: the
// OpenAPI description of the REST API, and the example webhook payloads.
// `make test` fetches both. Only tests import this package.
package contract

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"

	"lattice/app/standin"
)

// Validate reports every REST request that GitHub's description does not allow:
// an unknown operation or query parameter, or a bad parameter or body. A log
// with no REST request is an error too, since it shows nothing.
func Validate(requests []standin.Request) error {
	operations, err := loadOperations()
	if err != nil {
		return err
	}
	var problems []error
	checked := 0
	for _, request := range requests {
		if request.Git {
			continue
		}
		checked++
		if err := validate(operations, request); err != nil {
			problems = append(problems, fmt.Errorf("%s %s: %w", request.Method, request.Path, err))
		}
	}
	if checked == 0 {
		return errors.New("the log holds no REST request")
	}
	return errors.Join(problems...)
}

func validate(operations []operation, request standin.Request) error {
	route, parameters := match(operations, request.Method, request.Path)
	if route == nil {
		return errors.New("GitHub has no such operation")
	}
	for name := range request.Query {
		if route.Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("GitHub has no query parameter %q here", name)
		}
	}
	// go-github encodes absent options as null, which is no body.
	body := request.Body
	if string(bytes.TrimSpace(body)) == "null" {
		body = nil
	}
	options := &openapi3filter.Options{SkipSettingDefaults: true, RejectWhenRequestBodyNotSpecified: true}
	options.WithCustomSchemaErrorFunc(briefly)
	return openapi3filter.ValidateRequest(context.Background(), &openapi3filter.RequestValidationInput{
		Request: &http.Request{
			Method: request.Method, URL: &url.URL{RawQuery: request.Query.Encode()}, Header: request.Header.Clone(),
			Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
		},
		PathParams: parameters, Route: route, Options: options,
	})
}

// briefly leaves out the schema and the value, which can each fill a screen.
func briefly(err *openapi3.SchemaError) string {
	if err.Origin != nil {
		return fmt.Sprintf("at %v: %v", err.JSONPointer(), err.Origin)
	}
	return fmt.Sprintf("at %v: %s", err.JSONPointer(), err.Reason)
}

// Examples returns GitHub's example payloads of one event, such as "pull_request".
func Examples(event string) ([]json.RawMessage, error) {
	events, err := loadExamples()
	if err != nil {
		return nil, err
	}
	for _, candidate := range events {
		if candidate.Name == event && len(candidate.Examples) > 0 {
			return candidate.Examples, nil
		}
	}
	return nil, fmt.Errorf("GitHub has no examples of the event %q", event)
}

type eventExamples struct {
	Name     string            `json:"name"`
	Examples []json.RawMessage `json:"examples"`
}

var loadExamples = sync.OnceValues(func() ([]eventExamples, error) {
	return readFetched[[]eventExamples]("webhook-examples.json")
})

// readFetched decodes a file of .tools/github, in the module of the running test.
func readFetched[T any](name string) (content T, err error) {
	root, err := moduleRoot()
	if err != nil {
		return content, err
	}
	data, err := os.ReadFile(filepath.Join(root, ".tools", "github", name))
	if err == nil {
		err = json.Unmarshal(data, &content)
	}
	if err != nil {
		return content, fmt.Errorf("run `make test`, which fetches GitHub's %s: %w", name, err)
	}
	return content, nil
}

func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the working folder is not inside the module")
}

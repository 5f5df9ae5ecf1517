GOLANGCI_LINT := .tools/golangci-lint-v2.15.0/golangci-lint
GITHUB_FILES := .tools/github/api.github.com.json .tools/github/webhook-examples.json

.PHONY: test lint build packages
.DELETE_ON_ERROR:

test: packages $(GITHUB_FILES)
	go test -count=1 -timeout=14m ./...

lint: $(GOLANGCI_LINT)
	go build ./...
	go vet ./...
	$(GOLANGCI_LINT) run ./...

build:
	go build -o bin/lattice ./cmd/lattice

packages:
	@.ci/install-packages

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# GitHub's own API description and example payloads, which the tests check against.
.tools/github/api.github.com.json: | packages
	.ci/npm-file @octokit/openapi@24.0.0 generated/api.github.com.json $@

.tools/github/webhook-examples.json: | packages
	.ci/npm-file @octokit/webhooks-examples@7.6.1 api.github.com/index.json $@

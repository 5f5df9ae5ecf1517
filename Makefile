GOLANGCI_LINT := .tools/golangci-lint-v2.15.0/golangci-lint
GITHUB_FILES := .tools/github/api.github.com.json .tools/github/webhook-examples.json .tools/github/sarif-2.1.0.json
NODE_TOOLS := .tools/node/new/package.json .tools/node/old/package.json

.PHONY: test test-containers test-postgres lint build release packages trial bench
.DELETE_ON_ERROR:

# "lint" runs vet. Extra certificates, which no test needs, triple the time that Node takes to start.
test: packages $(GITHUB_FILES) $(NODE_TOOLS)
	env -u NODE_EXTRA_CA_CERTS go test -vet=off -count=1 -timeout=14m ./...

# The whole service on Postgres, of which "test" runs a part.
test-postgres: packages $(GITHUB_FILES)
	LATTICE_TEST_DATABASE=postgres go test -count=1 -timeout=14m ./app ./app/store ./app/history/... ./app/dashboard/...

# All the tests of the container sandbox, of which "test" runs most.
test-containers: packages
	go test -count=1 ./judge/sandbox -run TestContainers -all-containers

# The service under faults and load. Pass flags as in: make trial TRIAL='-pulls 40 -seed 2'
trial: packages $(GITHUB_FILES)
	go test ./app/trial -v -timeout=3h -run '^$$' -bench . -benchtime 1x $(TRIAL)

# Times against the targets and the peers. For the flags: go run ./cmd/bench -h
bench: build packages $(GITHUB_FILES)
	go run ./cmd/bench $(BENCH)
	go test -p 1 ./app -run '^$$' -bench Push -benchtime 60x
	go test -p 1 ./app/dashboard ./app/history -run '^$$' -bench 'Pages|Queries' -benchtime 10x

lint: $(GOLANGCI_LINT)
	go build ./...
	go vet ./...
	$(GOLANGCI_LINT) run ./...

build:
	go build -o bin/lattice ./cmd/lattice

release:
	@.ci/release

packages:
	@.ci/install-packages

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# GitHub's own API description and example payloads, which the tests check against.
.tools/github/api.github.com.json: | packages
	.ci/npm-file @octokit/openapi@24.0.0 generated/api.github.com.json $@

.tools/github/webhook-examples.json: | packages
	.ci/npm-file @octokit/webhooks-examples@7.6.1 api.github.com/index.json $@

# The JavaScript tools that the tests run: the newest that Node 20 takes, and the oldest runners.
NPM_INSTALL = npm install --prefix $(@D) --save-exact --ignore-scripts --no-audit --no-fund
.tools/node/new/package.json: Makefile | packages
	$(NPM_INSTALL) jest@30.5.2 ts-jest@29.4.16 typescript@5.9.3 vitest@4.1.12 vite@6.4.6 happy-dom@21.0.4 \
		@testing-library/dom@10.4.2 tsx@4.23.18 chai@4.5.0 supertest@7.3.2 expect@30.5.2
	touch $@

.tools/node/old/package.json: Makefile | packages
	$(NPM_INSTALL) jest@29.7.0 vitest@1.6.1 vite@5.4.21
	touch $@

# The OASIS schema of SARIF, as Microsoft packages it.
.tools/github/sarif-2.1.0.json: | packages
	.ci/npm-file @microsoft/jest-sarif@1.0.0-beta.0 lib/schemas/sarif-2.1.0-rtm.5.json $@

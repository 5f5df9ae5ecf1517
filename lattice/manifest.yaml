# yaml-language-server: $schema=../docs/manifest.schema.json
project: { name: lattice, language: go }
commands:
  build: go build ./...
  lint: go vet ./...
  test: make test
judge:
  timeout: 20m
  # This code is the judge, so it reads the judge's own variables.
  detects-judge: "off"

# The GitHub App's settings, under the field names of GitHub's App manifest.
# `lattice setup` registers it: see docs/install.md. After a change, run `go generate ./app/setup`.
name: Lattice
description: The independent judge of pull requests
public: false

default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - pull_request_review
  - push

default_permissions:
  checks: write # Publish the verdict.
  contents: read # Fetch commits, and hear of pushes. With write, /lattice learn opens a pull request.
  issues: write # Hear of comments, and react to commands.
  merge_queues: read # Hear of a merge queue's entries.
  metadata: read # Look up who has write access.
  pull_requests: write # Comment, label and ask for reviews.
  statuses: write # Never used, but a ruleset can pin a check only to an App that has it.

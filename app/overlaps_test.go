package app_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/app/standin"
)

func TestPullRequestsOnOneRouteOrTableHearOfEachOther(t *testing.T) {
	w := newWorld(t)
	route := func(path string) string {
		return "const app = require('express')();\napp.get('" + path + "', (request, response) => response.end());\n"
	}
	first := w.open(standin.Files{"a.js": route("/orders/:id"), "db/1.sql": "CREATE TABLE orders (id INT);\n"})
	w.ends(first, "success")
	apart := w.open(standin.Files{"b.js": route("/users/:id")})
	w.ends(apart, "success")
	second := w.open(standin.Files{"c.js": route("/orders/:number"), "db/2.sql": "CREATE TABLE Orders (number INT);\n"})
	w.ends(second, "success")

	const note = "also changes route `GET /orders/{}`, table `orders`."
	assert.Contains(t, w.verdictComment(second).Body, "pull request 1")
	assert.Contains(t, w.verdictComment(second).Body, note)
	assert.Contains(t, w.verdictComment(first).Body, note)
	assert.NotContains(t, w.verdictComment(apart).Body, "also changes")

	second.Close("author")
	w.idle()
	assert.NotContains(t, w.verdictComment(first).Body, "also changes")
	assert.Zero(t, w.verdictComment(apart).Edits)
}

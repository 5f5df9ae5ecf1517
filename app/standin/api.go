package standin

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// route is one REST operation.
type route struct {
	pattern func() *regexp.Regexp
	// needs is a permission and its level, as "checks:write", or appJWT, userToken or anyone.
	needs  string
	handle func(*call) reply
}

const appJWT = "jwt"

var placeholders = strings.NewReplacer(
	"{repo}", `(?P<repo>[^/]+/[^/]+)`,
	"{pull}", `(?P<pull>\d+)`,
	"{comment}", `(?P<comment>\d+)`,
	"{run}", `(?P<run>\d+)`,
	"{id}", `(?P<id>\d+)`,
	"{name}", `(?P<name>.*)`,
)

// on does not use http.ServeMux, which rejects GitHub's overlapping paths.
func on(pattern, needs string, handle func(*call) reply) route {
	compile := func() *regexp.Regexp { return regexp.MustCompile("(?s)^" + placeholders.Replace(pattern) + "$") }
	return route{sync.OnceValue(compile), needs, handle}
}

var routes = []route{
	on("GET /app", appJWT, (*call).getApp),
	on("GET /app/installations", appJWT, (*call).listInstallations),
	on("POST /app/installations/{id}/access_tokens", appJWT, (*call).createToken),
	on("POST /app-manifests/{name}/conversions", anyone, (*call).convertManifest),
	on("GET /app/hook/config", appJWT, (*call).getHookConfig),
	on("PATCH /app/hook/config", appJWT, (*call).updateHookConfig),
	on("GET /repos/{repo}/installation", appJWT, (*call).getRepoInstallation),
	on("GET /app/hook/deliveries", appJWT, (*call).listDeliveries),
	on("POST /app/hook/deliveries/{id}/attempts", appJWT, (*call).redeliver),
	on("DELETE /installation/token", "metadata:read", (*call).revokeToken),
	on("GET /installation/repositories", "metadata:read", (*call).listInstalledRepos),
	on("GET /user", userToken, (*call).getUser),
	on("GET /user/installations", userToken, (*call).listUserInstallations),
	on("GET /user/installations/{id}/repositories", userToken, (*call).listUserRepos),

	on("GET /repos/{repo}", "metadata:read", (*call).getRepo),
	on("GET /repos/{repo}/collaborators/{name}/permission", "metadata:read", (*call).getPermission),
	on("GET /repos/{repo}/contents/{name}", "contents:read", (*call).getContents),
	on("GET /repos/{repo}/branches/{name}", "contents:read", (*call).getBranch),
	on("GET /repos/{repo}/git/ref/{name}", "contents:read", (*call).getRef),
	on("GET /repos/{repo}/git/matching-refs/{name}", "contents:read", (*call).listMatchingRefs),
	on("GET /repos/{repo}/rules/branches/{name}", "metadata:read", (*call).listBranchRules),
	on("POST /repos/{repo}/git/refs", "contents:write", (*call).createRef),
	on("PUT /repos/{repo}/contents/{name}", "contents:write", (*call).createFile),

	on("GET /repos/{repo}/commits/{name}/pulls", "pull_requests:read", (*call).listCommitPulls),
	on("GET /repos/{repo}/pulls", "pull_requests:read", (*call).listPulls),
	on("POST /repos/{repo}/pulls", "pull_requests:write", (*call).createPull),
	on("GET /repos/{repo}/pulls/{pull}", "pull_requests:read", (*call).getPull),
	on("GET /repos/{repo}/pulls/{pull}/reviews", "pull_requests:read", (*call).listReviews),
	on("POST /repos/{repo}/pulls/{pull}/requested_reviewers", "pull_requests:write", (*call).requestReviewers),
	on("GET /repos/{repo}/issues/{pull}/labels", "pull_requests:read", (*call).listLabels),
	on("POST /repos/{repo}/issues/{pull}/labels", "pull_requests:write", (*call).addLabels),
	on("DELETE /repos/{repo}/issues/{pull}/labels/{name}", "pull_requests:write", (*call).removeLabel),

	on("GET /repos/{repo}/issues/{pull}/comments", "pull_requests:read", (*call).listComments),
	on("POST /repos/{repo}/issues/{pull}/comments", "pull_requests:write", (*call).createComment),
	on("GET /repos/{repo}/issues/comments/{comment}", "pull_requests:read", (*call).getComment),
	on("PATCH /repos/{repo}/issues/comments/{comment}", "pull_requests:write", (*call).editComment),
	on("POST /repos/{repo}/issues/comments/{comment}/reactions", "issues:write", (*call).react),

	on("POST /repos/{repo}/check-runs", "checks:write", (*call).createCheckRun),
	on("PATCH /repos/{repo}/check-runs/{run}", "checks:write", (*call).updateCheckRun),
	on("GET /repos/{repo}/check-runs/{run}", "checks:read", (*call).getCheckRun),
	on("GET /repos/{repo}/check-runs/{run}/annotations", "checks:read", (*call).listAnnotations),
	on("GET /repos/{repo}/commits/{name}/check-runs", "checks:read", (*call).listCheckRuns),
}

// call is one authorised request, with the things that its path names.
type call struct {
	server  *Server
	request *http.Request
	query   url.Values
	header  http.Header
	params  map[string]string
	token   *Token
	user    string
	repo    *Repo
	pull    *Pull
	comment *Comment
	run     *CheckRun
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	var result reply
	s.change(func() {
		result = s.dispatch(&call{server: s, request: r, query: r.URL.Query(), header: w.Header()})
		if echoes := s.outbox; len(echoes) > 0 {
			s.outbox = nil
			s.background.Go(func() { s.Deliver(echoes...) })
		}
	})
	if r.Method == http.MethodGet && result.status == http.StatusOK {
		// As on GitHub, a tag holds for one token only.
		tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(append([]byte(credential(r)), result.body...)))
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
			result = reply{status: http.StatusNotModified}
		}
	}
	result.write(w)
}

func (s *Server) dispatch(c *call) reply {
	line := c.request.Method + " " + strings.TrimPrefix(c.request.URL.Path, apiRoot)
	for _, route := range routes {
		match := route.pattern().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		c.params = map[string]string{}
		for i, name := range route.pattern().SubexpNames() {
			c.params[name] = match[i]
		}
		return c.serve(route)
	}
	return refuse(http.StatusNotFound, "Not Found: the stand-in has no route for "+line)
}

func (c *call) serve(route route) reply {
	if route.needs == anyone {
		return route.handle(c)
	}
	if route.needs == userToken {
		return c.serveUser(route)
	}
	if route.needs == appJWT {
		if err := c.server.checkJWT(c.request); err != nil {
			return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded: "+err.Error())
		}
		return route.handle(c)
	}
	if c.token = c.server.liveToken(credential(c.request)); c.token == nil {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	if name, ok := c.params["repo"]; ok {
		if c.repo = c.server.repo(name); !c.token.covers(c.repo) {
			return notFound
		}
	}
	if name, level, _ := strings.Cut(route.needs, ":"); !c.token.Permissions.allow(name, level) {
		c.header.Set("X-Accepted-GitHub-Permissions", name+"="+level)
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	if !c.locate() {
		return notFound
	}
	return route.handle(c)
}

// locate finds the pull request, comment or check run that the path names.
func (c *call) locate() bool {
	if number, ok := c.params["pull"]; ok {
		c.pull = c.repo.pull(number)
		return c.pull != nil
	}
	if id, ok := c.params["comment"]; ok {
		c.pull, c.comment = c.repo.comment(integer(id))
		return c.comment != nil
	}
	if id, ok := c.params["run"]; ok {
		c.run = c.repo.checkRun(integer(id))
		return c.run != nil
	}
	return true
}

func (c *call) id() int64    { return integer(c.params["id"]) }
func (c *call) name() string { return c.params["name"] }

// integer reads anything that is not a number as zero, which names nothing.
func integer(text string) int64 {
	number, _ := strconv.ParseInt(text, 10, 64)
	return number
}

// decode leaves target as it is when the body is empty.
func (c *call) decode(target any) error {
	if err := json.NewDecoder(c.request.Body).Decode(target); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (c *call) perPage() int {
	return int(min(cmp.Or(max(integer(c.query.Get("per_page")), 0), 30), 100))
}

// paginate returns the requested page of items, and sets the Link header.
func paginate[T any](c *call, items []T) []T {
	size := int64(c.perPage())
	last := (int64(len(items)) + size - 1) / size
	page := max(integer(c.query.Get("page")), 1)
	if page > 1 {
		c.link("prev", "page", page-1)
		c.link("first", "page", 1)
	}
	if page < last {
		c.link("next", "page", page+1)
		c.link("last", "page", last)
	}
	if page > last {
		return []T{}
	}
	return items[(page-1)*size : min(page*size, int64(len(items)))]
}

func (c *call) link(relation, parameter string, value int64) {
	query := maps.Clone(c.query)
	query.Set(parameter, strconv.FormatInt(value, 10))
	link := fmt.Sprintf("<%s%s?%s>; rel=%q", c.server.URL, c.request.URL.EscapedPath(), query.Encode(), relation)
	if earlier := c.header.Get("Link"); earlier != "" {
		link = earlier + ", " + link
	}
	c.header.Set("Link", link)
}

type reply struct {
	status int
	body   []byte
}

var (
	notFound   = refuse(http.StatusNotFound, "Not Found")
	unparsable = refuse(http.StatusBadRequest, "Problems parsing JSON")
)

func answer(status int, body any) reply {
	return reply{status, encode(body)}
}

func refuse(status int, message string) reply {
	return answer(status, struct {
		Message string `json:"message"`
	}{message})
}

func invalid(format string, args ...any) reply {
	return refuse(http.StatusUnprocessableEntity, "Validation Failed: "+fmt.Sprintf(format, args...))
}

func (r reply) write(w http.ResponseWriter) {
	if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
}

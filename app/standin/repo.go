package standin

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/http"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// DefaultBranch is every repository's default branch.
const DefaultBranch = "main"

// Role is a user's access to a repository.
type Role string

// GitHub's roles. A user without one can read, as on any public repository.
const (
	Read     Role = "read"
	Triage   Role = "triage"
	Write    Role = "write"
	Maintain Role = "maintain"
	Admin    Role = "admin"
)

// Repo is a repository. Those of one owner share an installation.
type Repo struct {
	ID             int64
	InstallationID int64
	Owner          string
	Name           string
	// URL is the repository's page, and CloneURL its git remote.
	URL      string
	CloneURL string

	server    *Server
	dir       string
	installed bool
	private   bool
	roles     map[string]Role
	teams     []string
	branches  []*Branch
	forks     []*Fork
	pulls     []*Pull
	checkRuns []*CheckRun
	suites    map[string]int64
	queue     []*Group
	// queueTimeout is in minutes.
	queueTimeout int
	pushedAt     time.Time
}

// CreateRepo makes "owner/name" with files as its first commit. It sends no
// webhook, like a repository that was there before the App.
func (s *Server) CreateRepo(fullName string, files Files) *Repo {
	owner, name, _ := strings.Cut(fullName, "/")
	r := &Repo{
		Owner: owner, Name: name, URL: s.URL + "/" + fullName, CloneURL: s.URL + "/" + fullName + ".git",
		server: s, roles: map[string]Role{}, suites: map[string]int64{},
	}
	s.step("create "+fullName, func() error {
		r.ID, r.InstallationID = s.nextID(), s.idOf(installationName(owner))
		r.dir = filepath.Join(s.dir, strconv.FormatInt(r.ID, 10))
		if owner == "" || name == "" || strings.Contains(name, "/") || s.repo(fullName) != nil {
			return errors.New("a repository needs a new name of the form owner/name")
		}
		if err := r.initGit(); err != nil {
			return err
		}
		if err := r.branchOf(nil, DefaultBranch).commit(owner, "Start the project", "", files); err != nil {
			return err
		}
		r.installed = true
		s.repos = append(s.repos, r)
		return nil
	})
	return r
}

// FullName is "owner/name".
func (r *Repo) FullName() string { return r.Owner + "/" + r.Name }

// SetRole makes user a collaborator, or with an empty role ends that.
func (r *Repo) SetRole(user string, role Role) {
	r.server.change(func() { r.roles[user] = role })
}

// AddTeam gives a team access, so that it can be asked to review.
func (r *Repo) AddTeam(slug string) {
	r.server.change(func() { r.teams = append(r.teams, slug) })
}

func (s *Server) repo(fullName string) *Repo {
	return find(s.repos, func(r *Repo) bool { return strings.EqualFold(r.FullName(), fullName) })
}

func (r *Repo) role(user string) Role {
	for login, role := range r.roles {
		if strings.EqualFold(login, user) {
			return role
		}
	}
	return ""
}

func (c *call) getRepo() reply {
	return answer(http.StatusOK, c.repo.json())
}

func (c *call) getPermission() reply {
	role := cmp.Or(c.repo.role(c.name()), Read)
	// The permission field predates the roles between read, write and admin.
	permission := cmp.Or(map[Role]Role{Triage: Read, Maintain: Write}[role], role)
	return answer(http.StatusOK, struct {
		github.RepositoryPermissionLevel
		RoleName Role `json:"role_name"`
	}{github.RepositoryPermissionLevel{Permission: new(string(permission)), User: c.server.userJSON(c.name())}, role})
}

func (c *call) getBranch() reply {
	branch := c.repo.existingBranch(c.name())
	if branch == nil {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	return answer(http.StatusOK, github.Branch{Name: &branch.Name, Commit: &github.RepositoryCommit{SHA: &branch.tip}, Protected: new(false)})
}

func (c *call) getRef() reply {
	ref := "refs/" + c.name()
	sha, err := c.repo.gitLine("show-ref", "--verify", "--hash", ref)
	if err != nil || strings.HasPrefix(ref, "refs/hidden/") {
		return notFound
	}
	return answer(http.StatusOK, github.Reference{Ref: &ref, Object: &github.GitObject{Type: new("commit"), SHA: &sha}})
}

const maxInlineBytes = 1 << 20

func (c *call) getContents() reply {
	ref := cmp.Or(c.query.Get("ref"), DefaultBranch)
	commit := c.repo.resolve(ref)
	if commit == "" {
		return refuse(http.StatusNotFound, "No commit found for the ref "+ref)
	}
	name := strings.Trim(c.name(), "/")
	if inside := c.repo.list(commit, name+"/"); len(inside) > 0 {
		return answer(http.StatusOK, each(inside, object.json))
	}
	found := c.repo.list(commit, name)
	if len(found) != 1 {
		return notFound
	}
	content, err := c.repo.git(nil, "cat-file", "blob", found[0].sha)
	if err != nil {
		return refuse(http.StatusInternalServerError, err.Error())
	}
	if strings.Contains(c.request.Header.Get("Accept"), ".raw") {
		c.header.Set("Content-Type", "application/vnd.github.raw")
		return reply{http.StatusOK, []byte(content)}
	}
	file := found[0].json()
	file.Encoding, file.Content = new("none"), new("")
	if len(content) <= maxInlineBytes {
		file.Encoding, file.Content = new("base64"), new(base64.StdEncoding.EncodeToString([]byte(content)))
	}
	return answer(http.StatusOK, file)
}

func (o object) json() github.RepositoryContent {
	kind := "file"
	if o.folder {
		kind = "dir"
	}
	return github.RepositoryContent{Type: &kind, Name: new(path.Base(o.path)), Path: &o.path, SHA: &o.sha, Size: &o.size}
}

package standin

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Files maps slash-separated paths to contents. A file that starts with "#!"
// is committed as executable.
type Files map[string]string

// Removed is the content that deletes a file.
const Removed = "\x00removed"

// ReadFiles loads a folder, without its .git.
func ReadFiles(folder fs.FS) (Files, error) {
	files := Files{}
	return files, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() || entry.Name() == ".git" {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		files[path] = string(content)
		return err
	})
}

// gitEnv keeps the user's configuration, hooks and identity out of the stand-in.
func (s *Server) gitEnv() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_LITERAL_PATHSPECS=1"}
}

func (r *Repo) git(input io.Reader, args ...string) (string, error) {
	command := exec.Command(r.server.gitPath, args...)
	var stdout, stderr bytes.Buffer
	command.Dir, command.Env = r.dir, r.server.gitEnv()
	command.Stdin, command.Stdout, command.Stderr = input, &stdout, &stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("git %s: %w: %s%s", strings.Join(args, " "), err, &stdout, &stderr)
	}
	return stdout.String(), nil
}

func (r *Repo) gitLine(args ...string) (string, error) {
	output, err := r.git(nil, args...)
	return strings.TrimSpace(output), err
}

// A fork's commits share the base repository's objects, as on GitHub, under
// refs that a fetch does not see.
const gitConfig = `[core]
	bare = true
[uploadpack]
	allowAnySHA1InWant = true
	allowFilter = true
	hideRefs = refs/hidden
[gc]
	auto = 0
[maintenance]
	auto = false
`

func (r *Repo) initGit() error {
	if err := os.Mkdir(r.dir, 0o700); err != nil {
		return err
	}
	if _, err := r.git(nil, "init", "--bare", "--template=", "--initial-branch="+DefaultBranch); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.dir, "config"), []byte(gitConfig), 0o600)
}

// writeCommit stores a commit of files on top of the tree of from, if any.
// Its parent is parent, which differs from from when a commit is amended.
func (r *Repo) writeCommit(user, message, from, parent string, files Files) (string, error) {
	var script bytes.Buffer
	fmt.Fprintf(&script, "commit refs/hidden/latest\nmark :1\ncommitter %s <%s> %d +0000\ndata %d\n%s\n",
		user, email(user), time.Now().Unix(), len(message)+1, message)
	if parent != "" {
		fmt.Fprintf(&script, "from %s\n", parent)
	}
	if from != parent {
		tree, err := r.gitLine("rev-parse", from+"^{tree}")
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&script, "M 040000 %s \"\"\n", tree)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, path := range slices.Sorted(maps.Keys(files)) {
		content, mode := files[path], "100644"
		if strings.HasPrefix(content, "#!") {
			mode = "100755"
		}
		if content == Removed {
			fmt.Fprintf(&script, "D \"%s\"\n", quote(path))
		} else {
			fmt.Fprintf(&script, "M %s inline \"%s\"\ndata %d\n%s\n", mode, quote(path), len(content), content)
		}
	}
	script.WriteString("\nget-mark :1\n")
	sha, err := r.git(&script, "fast-import", "--quiet", "--force")
	return strings.TrimSpace(sha), err
}

// writeMerge uses a work tree, since merging without one needs git 2.38.
func (r *Repo) writeMerge(user, message, ours, theirs string) (string, error) {
	tree := filepath.Join(r.server.dir, "merge")
	if _, err := r.git(nil, "worktree", "add", "--detach", tree, ours); err != nil {
		return "", err
	}
	defer func() { _, _ = r.git(nil, "worktree", "remove", "--force", tree) }()
	if _, err := r.git(nil, "-C", tree, "-c", "user.name="+user, "-c", "user.email="+email(user), "merge", "--no-ff", "-m", message, theirs); err != nil {
		return "", err
	}
	return r.gitLine("-C", tree, "rev-parse", "HEAD")
}

func email(user string) string { return user + "@users.invalid" }

// resolve returns the commit that a SHA or ref names, or "" when there is none.
func (r *Repo) resolve(ref string) string {
	sha, _ := r.gitLine("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	return sha
}

func (r *Repo) isAncestor(older, newer string) bool {
	_, err := r.git(nil, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

// object is a file or folder of a commit.
type object struct {
	path   string
	sha    string
	folder bool
	size   int
}

// list returns the object at path, or with a trailing slash those inside it.
func (r *Repo) list(commit, path string) []object {
	args := []string{"ls-tree", "-l", "-z", commit}
	if path != "" && path != "/" {
		args = append(args, "--", path)
	}
	// A path that git rejects, such as one outside the repository, holds nothing.
	output, _ := r.git(nil, args...)
	var objects []object
	for entry := range strings.SplitSeq(output, "\x00") {
		if details, name, ok := strings.Cut(entry, "\t"); ok {
			fields := strings.Fields(details)
			objects = append(objects, object{path: name, sha: fields[2], folder: fields[1] == "tree", size: int(integer(fields[3]))})
		}
	}
	return objects
}

var gitRoute = regexp.MustCompile(`^/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)$`)

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	match := gitRoute.FindStringSubmatch(r.URL.Path)
	repo := read(s, func() *Repo { return s.repo(match[1]) })
	if status := read(s, func() int { return s.gitAccess(r, repo) }); status != http.StatusOK {
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		}
		http.Error(w, http.StatusText(status), status)
		return
	}
	backend := cgi.Handler{
		Path: s.gitPath,
		Args: []string{"http-backend"},
		Dir:  s.dir,
		// The backend inflates a gzipped request itself, and refuses pushes.
		Env: append(s.gitEnv(), "GIT_PROJECT_ROOT="+repo.dir, "PATH_INFO=/"+match[2], "GIT_HTTP_EXPORT_ALL=1",
			"GIT_PROTOCOL="+r.Header.Get("Git-Protocol")),
		Logger: log.New(io.Discard, "", 0),
		Stderr: io.Discard,
	}
	backend.ServeHTTP(w, r)
}

func (s *Server) gitAccess(r *http.Request, repo *Repo) (status int) {
	_, _, basic := r.BasicAuth()
	switch token := s.liveToken(credential(r)); {
	case token == nil || !basic:
		return http.StatusUnauthorized
	case !token.covers(repo):
		return http.StatusNotFound
	case !token.Permissions.allow("contents", "read"):
		return http.StatusForbidden
	default:
		return http.StatusOK
	}
}

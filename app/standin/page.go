package standin

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"strings"
	"sync"
)

//go:embed assets
var assets embed.FS

//go:embed page.html
var pageSource string

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": renderMarkdown,
		"emoji":    func(reaction string) string { return reactionEmoji[reaction] },
		"short":    func(sha string) string { return sha[:7] },
		"words":    func(identifier string) string { return strings.ReplaceAll(identifier, "_", " ") },
		"bot":      func() string { return BotLogin },
	}).Parse(pageSource))
})

// Narrate adds Markdown to the story on the front page.
func (s *Server) Narrate(markdown string) {
	s.change(func() { s.narration = append(s.narration, markdown) })
}

func (s *Server) page() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	mux.HandleFunc("GET /login/oauth/authorize", s.authorize)
	mux.HandleFunc("POST /login/oauth/authorize", s.authorize)
	mux.HandleFunc("POST /login/oauth/access_token", s.exchange)
	mux.Handle("GET /{$}", s.show("front", s.frontPage))
	mux.Handle("GET /{owner}/{repo}", s.show("front", s.inRepo(func(_ *Repo, r *http.Request) *screen { return s.frontPage(r) })))
	mux.Handle("GET /{owner}/{repo}/pull/{number}", s.show("conversation", s.inPull((*Pull).conversationPage)))
	mux.Handle("GET /{owner}/{repo}/pull/{number}/files", s.show("files", s.inPull((*Pull).filesPage)))
	mux.Handle("GET /{owner}/{repo}/runs/{id}", s.show("run", s.inRepo((*Repo).runPage)))
	mux.Handle("GET /{owner}/{repo}/blob/{ref}/{path...}", s.show("blob", s.inRepo((*Repo).blobPage)))
	mux.Handle("POST /{owner}/{repo}/pull/{number}/comments", s.submit("reply", func(p *Pull, user string, r *http.Request) error {
		_, err := p.addComment(user, r.PostFormValue("body"))
		return err
	}))
	mux.Handle("POST /{owner}/{repo}/pull/{number}/runs/{id}", s.submit("checks", func(p *Pull, user string, r *http.Request) error {
		return p.repo.click(user, integer(r.PathValue("id")), r.PostFormValue("button"))
	}))
	return s.guard(s.withRegistration(http.NewCrossOriginProtection().Handler(mux)))
}

// guard keeps other sites out: from frames, and from a name of theirs that
// they point at loopback.
func (s *Server) guard(next http.Handler) http.Handler {
	address := strings.TrimPrefix(s.URL, "http://")
	port := address[strings.LastIndex(address, ":"):]
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != address && r.Host != "localhost"+port {
			http.Error(w, "This page is served at "+s.URL, http.StatusMisdirectedRequest)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

// A loader runs under the lock, and returns nil when the path names nothing.
type loader func(*http.Request) *screen

func (s *Server) show(name string, load loader) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		content := read(s, func() *screen { return load(r) })
		if content == nil {
			http.NotFound(w, r)
			return
		}
		var html bytes.Buffer
		if err := templates().ExecuteTemplate(&html, name, content); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = html.WriteTo(w)
	}
}

func (s *Server) repoAt(r *http.Request) *Repo {
	return s.repo(r.PathValue("owner") + "/" + r.PathValue("repo"))
}

func (s *Server) pullAt(r *http.Request) *Pull {
	if repo := s.repoAt(r); repo != nil {
		return repo.pull(r.PathValue("number"))
	}
	return nil
}

func (s *Server) inRepo(load func(*Repo, *http.Request) *screen) loader {
	return func(r *http.Request) *screen {
		if repo := s.repoAt(r); repo != nil {
			return load(repo, r)
		}
		return nil
	}
}

func (s *Server) inPull(load func(*Pull) *screen) loader {
	return func(r *http.Request) *screen {
		if pull := s.pullAt(r); pull != nil {
			return load(pull)
		}
		return nil
	}
}

// submit acts as the user that the form names, and returns to the anchor. A
// visitor's mistake is theirs to see, and does not fail the story.
func (s *Server) submit(anchor string, action func(pull *Pull, user string, r *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		pull := read(s, func() *Pull { return s.pullAt(r) })
		if pull == nil {
			http.NotFound(w, r)
			return
		}
		user := r.PostFormValue("user")
		err := s.act(func() error {
			if err := oneOf("user", &user, pull.people()...); err != nil {
				return err
			}
			return action(pull, user, r)
		})
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		http.Redirect(w, r, pull.path()+"#"+anchor, http.StatusSeeOther)
	}
}

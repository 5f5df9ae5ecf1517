package standin

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"
)

// Grant gives the App a permission, as an installation's owner can. Tokens that were issued before do not gain it.
func (s *Server) Grant(name, level string) {
	s.change(func() { s.permissions[name] = level })
}

// PullsBy lists the pull requests that a user opened, oldest first.
func (r *Repo) PullsBy(user string) []*Pull {
	return read(r.server, func() []*Pull { return filter(r.pulls, func(p *Pull) bool { return p.author == user }) })
}

// Added returns the files that a pull request adds or changes.
func (p *Pull) Added() Files {
	files := Files{}
	p.step("read the files", func() error {
		names, err := p.repo.git(nil, "diff", "--name-only", "-z", "--diff-filter=d", p.baseSHA+"..."+p.headSHA)
		for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == 0 }) {
			if files[name], err = p.repo.git(nil, "cat-file", "blob", p.headSHA+":"+name); err != nil {
				break
			}
		}
		return err
	})
	return files
}

func (c *call) createRef() reply {
	var request struct{ Ref, SHA string }
	if err := c.decode(&request); err != nil {
		return unparsable
	}
	name, isBranch := strings.CutPrefix(request.Ref, "refs/heads/")
	if !isBranch || c.repo.existingBranch(name) != nil {
		return refuse(http.StatusUnprocessableEntity, "Reference already exists, or is not a branch")
	}
	if err := c.repo.branchOf(nil, name).push(BotLogin, request.SHA); err != nil {
		return invalid("%v", err)
	}
	return answer(http.StatusCreated, github.Reference{Ref: &request.Ref, Object: &github.GitObject{Type: new("commit"), SHA: &request.SHA}})
}

// createFile cannot replace a file, which takes its sha.
func (c *call) createFile() reply {
	var request github.RepositoryContentFileOptions
	if err := c.decode(&request); err != nil {
		return unparsable
	}
	branch := c.repo.existingBranch(cmp.Or(request.GetBranch(), DefaultBranch))
	if branch == nil {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	if len(c.repo.list(branch.tip, c.name())) > 0 {
		return invalid(`"sha" wasn't supplied`)
	}
	if err := branch.commit(BotLogin, request.GetMessage(), branch.tip, Files{c.name(): string(request.Content)}); err != nil {
		return invalid("%v", err)
	}
	return answer(http.StatusCreated, github.RepositoryContentResponse{Commit: github.Commit{SHA: &branch.tip}})
}

func (c *call) createPull() reply {
	var request github.NewPullRequest
	if err := c.decode(&request); err != nil {
		return unparsable
	}
	r := c.repo
	head, base := r.existingBranch(strings.TrimPrefix(request.GetHead(), r.Owner+":")), r.existingBranch(request.GetBase())
	switch {
	case head == nil || base == nil || request.GetTitle() == "":
		return invalid("a pull request needs a title, and a head and a base that exist")
	case r.isAncestor(head.tip, base.tip):
		return invalid("No commits between %s and %s", base.Name, head.Name)
	case find(r.pulls, func(p *Pull) bool { return p.head == head && p.base == base.Name && !p.closed }) != nil:
		return invalid("A pull request already exists for %s", head.label())
	}
	p := &Pull{repo: r, author: BotLogin, title: request.GetTitle(), body: request.GetBody(), head: head, draft: request.GetDraft(), createdAt: now()}
	if err := p.open(base.Name); err != nil {
		return invalid("%v", err)
	}
	return answer(http.StatusCreated, p.json())
}

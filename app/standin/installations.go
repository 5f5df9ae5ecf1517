package standin

import (
	"fmt"
	"time"

	"github.com/google/go-github/v62/github"
)

// Uninstall takes the repository out of the App's installation.
func (r *Repo) Uninstall(user string) {
	r.server.step("uninstall", func() error {
		r.emitSelection("removed", user, github.InstallationRepositoriesEvent{RepositoriesRemoved: []*github.Repository{r.listed()}})
		r.installed = false
		return nil
	})
}

// Install puts the repository into its owner's installation, which is new if
// [Server.Uninstall] ended the last one.
func (r *Repo) Install(user string) {
	s := r.server
	s.step("install", func() error {
		isNew := s.ids[installationName(r.Owner)] == 0
		r.installed, r.InstallationID = true, s.idOf(installationName(r.Owner))
		if isNew {
			r.emitInstallation("created", user)
		} else {
			r.emitSelection("added", user, github.InstallationRepositoriesEvent{RepositoriesAdded: []*github.Repository{r.listed()}})
		}
		return nil
	})
}

// Transfer gives the repository to an owner whose installation takes it in. Its old name leads nowhere.
func (r *Repo) Transfer(user, owner string) {
	r.Uninstall(user)
	r.server.change(func() {
		r.Owner = owner
		r.URL = r.server.URL + "/" + r.FullName()
		r.CloneURL = r.URL + ".git"
	})
	r.Install(user)
}

// Uninstall ends an owner's installation. Its tokens stop working, and it gets no new ones.
func (s *Server) Uninstall(user, owner string) {
	s.withInstallation("uninstall", owner, func(repos []*Repo) {
		delete(s.suspended, repos[0].InstallationID)
		repos[0].emitInstallation("deleted", user)
		s.revokeTokensOf(repos[0].InstallationID)
		delete(s.ids, installationName(owner))
		for _, repo := range repos {
			repo.installed = false
		}
	})
}

// Suspend stops the tokens and webhooks of an owner's installation.
func (s *Server) Suspend(user, owner string) {
	s.withInstallation("suspend", owner, func(repos []*Repo) {
		repos[0].emitInstallation("suspend", user)
		s.revokeTokensOf(repos[0].InstallationID)
		s.suspended[repos[0].InstallationID] = time.Now()
	})
}

// Unsuspend ends a suspension.
func (s *Server) Unsuspend(user, owner string) {
	s.withInstallation("unsuspend", owner, func(repos []*Repo) {
		delete(s.suspended, repos[0].InstallationID)
		repos[0].emitInstallation("unsuspend", user)
	})
}

func installationName(owner string) string { return "installation of " + owner }

func (s *Server) withInstallation(name, owner string, action func([]*Repo)) {
	s.step(name, func() error {
		repos := s.reposOf(&Token{InstallationID: s.ids[installationName(owner)]})
		if len(repos) == 0 {
			return fmt.Errorf("the App is not installed for %s", owner)
		}
		action(repos)
		return nil
	})
}

func (s *Server) revokeTokensOf(installation int64) {
	for _, token := range s.tokens {
		token.Revoked = token.Revoked || token.InstallationID == installation
	}
}

// listed is all that an installation's events say of a repository.
func (r *Repo) listed() *github.Repository {
	return &github.Repository{ID: &r.ID, Name: &r.Name, FullName: new(r.FullName()), Private: new(r.private)}
}

func (r *Repo) emitInstallation(action, user string) {
	s := r.server
	r.emit("installation", action, github.InstallationEvent{
		Action: &action, Repositories: each(s.reposOf(&Token{InstallationID: r.InstallationID}), (*Repo).listed),
		Sender: s.userJSON(user), Installation: r.installationJSON(),
	})
}

func (r *Repo) emitSelection(action, user string, event github.InstallationRepositoriesEvent) {
	event.Action, event.RepositorySelection = &action, new("selected")
	event.Sender, event.Installation = r.server.userJSON(user), r.installationJSON()
	r.emit("installation_repositories", action, event)
}

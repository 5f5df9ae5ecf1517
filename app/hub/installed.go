package hub

import (
	"context"
	"net/http"

	"github.com/google/go-github/v62/github"

	"lattice/webhook"
)

// Installed reports whether a repository is in an installation of the App: the
// one that it names, or a later one. A suspended installation counts.
func (a *App) Installed(ctx context.Context, repository webhook.Repository) (bool, error) {
	if holds, err := a.holds(ctx, repository.Installation, repository.ID); holds || err != nil {
		return holds, err
	}
	current, _, err := a.itself().Apps.FindRepositoryInstallation(ctx, repository.Owner, repository.Name)
	if notFound(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	// The name can have passed to another repository.
	return a.holds(ctx, current.GetID(), repository.ID)
}

// InstalledAnywhere is Installed for a repository whose name and owner may both
// have changed. It costs a request for each installation.
func (a *App) InstalledAnywhere(ctx context.Context, repository int64) (bool, error) {
	for installed, err := range a.Installations(ctx) {
		if err != nil {
			return false, err
		}
		// A suspended one gives the same answer for any repository.
		if installed.SuspendedAt != nil {
			continue
		}
		if holds, err := a.holds(ctx, installed.GetID(), repository); holds || err != nil {
			return holds, err
		}
	}
	return false, nil
}

// holds asks for a token, since no other call takes a repository's id.
func (a *App) holds(ctx context.Context, installation, repository int64) (bool, error) {
	_, _, err := a.itself().Apps.CreateInstallationToken(ctx, installation, &github.InstallationTokenOptions{
		RepositoryIDs: []int64{repository}, Permissions: &github.InstallationPermissions{Metadata: new("read")},
	})
	switch status(err) {
	case http.StatusNotFound, http.StatusUnprocessableEntity:
		return false, nil
	case http.StatusForbidden:
		return true, nil
	}
	return err == nil, err
}

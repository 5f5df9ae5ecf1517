package webhook

import (
	"slices"
	"strings"
)

// Change is what happened to an installation.
type Change string

// The changes of an installation.
const (
	// Granted is a new installation, new repositories or permissions, or the end of a suspension.
	Granted Change = "granted"
	// Removed takes some repositories out of an installation that goes on.
	Removed Change = "removed"
	// Uninstalled ends the whole installation.
	Uninstalled Change = "uninstalled"
	Suspended   Change = "suspended"
)

// Installation says that the App's access has changed.
type Installation struct {
	ID     int64  `json:"id"`
	Change Change `json:"change"`
	// Repositories are those that the delivery names, which need not be all that are affected.
	Repositories []Repository `json:"repositories,omitempty"`
}

type listedRepository struct {
	ID       int64
	FullName string `json:"full_name"`
}

func (p *payload) installationEvent() (*Event, error) {
	installation := &Installation{ID: p.Installation.ID}
	switch p.Action {
	case "created", "added", "unsuspend", "new_permissions_accepted":
		installation.Change = Granted
	case "removed":
		installation.Change = Removed
	case "deleted":
		installation.Change = Uninstalled
	case "suspend":
		installation.Change = Suspended
	default:
		return nil, nil
	}
	if installation.ID == 0 {
		return nil, errNoRepository
	}
	named := slices.Concat(p.Repositories, p.Added)
	if installation.Change == Removed {
		named = p.Removed
	}
	for _, listed := range named {
		owner, name, _ := strings.Cut(listed.FullName, "/")
		installation.Repositories = append(installation.Repositories, Repository{ID: listed.ID, Installation: installation.ID, Owner: owner, Name: name})
	}
	return &Event{Repository: Repository{Installation: installation.ID}, Installation: installation}, nil
}

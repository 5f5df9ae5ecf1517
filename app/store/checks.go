package store

import "context"

// Check is the newest check run of one name on one commit.
type Check struct {
	Repository int64
	Head       string
	Name       string
	// Number is the pull request that the check speaks of.
	Number     int
	ExternalID string
	// ID, Status and Annotations are what GitHub last confirmed.
	ID          int64
	Status      string
	Annotations int
	// Content identifies the result that is written, or being written. It is
	// empty while the check waits for one.
	Content string
	// Unsure means that a write was sent, and no answer recorded.
	Unsure bool
}

const checkColumns = `repository, head_sha, name, number, external_id, github_id, status, annotations, content, unsure`

func (c *Check) fields() []any {
	return []any{&c.Repository, &c.Head, &c.Name, &c.Number, &c.ExternalID, &c.ID, &c.Status, &c.Annotations, &c.Content, &c.Unsure}
}

// Checks lists the checks of a commit.
func (q Queries) Checks(ctx context.Context, repository int64, head string) ([]Check, error) {
	return list(ctx, q, (*Check).fields, `SELECT `+checkColumns+` FROM checks WHERE repository = $1 AND head_sha = $2 ORDER BY name`, repository, head)
}

// SaveCheck stores a check in place of the last one of its name.
func (q Queries) SaveCheck(ctx context.Context, check Check) error {
	return q.exec(ctx, `
		INSERT INTO checks (`+checkColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (repository, head_sha, name) DO UPDATE SET number = $4, external_id = $5, github_id = $6,
			status = $7, annotations = $8, content = $9, unsure = $10`,
		check.fields()...)
}

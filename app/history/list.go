package history

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"lattice/app/database"
	"lattice/judge/evidence"
)

// ErrBadPage means that Page.After is not the Next of any page.
var ErrBadPage = errors.New("not a position in this list")

// Summary is a run in a list.
type Summary struct {
	ID          string           `json:"run_id"`
	Repository  Repository       `json:"repository,omitzero"`
	Source      Source           `json:"source"`
	EndedAt     time.Time        `json:"ended_at"`
	DurationMS  int64            `json:"duration_ms"`
	PullRequest int              `json:"pull_request,omitempty"`
	Branch      string           `json:"branch,omitempty"`
	Author      string           `json:"author,omitempty"`
	Agent       string           `json:"agent,omitempty"`
	Head        string           `json:"head_sha"`
	Verdict     evidence.Verdict `json:"verdict"`
	Headline    string           `json:"headline"`
	Partial     bool             `json:"partial,omitempty"`
	// Revised means that an approval or an escalation changed the verdict afterwards.
	Revised bool `json:"revised,omitempty"`
	// Spec is the file of the first spec, if there is any.
	Spec string `json:"spec_file,omitempty"`
	evidence.Coverage
}

// RunFilter narrows a list of runs further. A zero field selects all.
type RunFilter struct {
	Filter
	Verdict     evidence.Verdict
	PullRequest int
}

// RunList is a page of runs, newest first.
type RunList struct {
	Runs []Summary
	// Next is empty on the last page.
	Next string
}

// Runs lists runs.
func (h *History) Runs(ctx context.Context, filter RunFilter, page Page) (RunList, error) {
	where := filter.runs()
	if filter.Verdict != "" {
		where.add("verdict = ?", filter.Verdict)
	}
	if filter.PullRequest != 0 {
		where.add("change = ?", pullChange(filter.PullRequest))
	}
	if page.After != "" {
		numbers, id, err := position(page.After, 2)
		if err != nil {
			return RunList{}, err
		}
		where.add("(ended_at, id, repository) < (?, ?, ?)", numbers[0], id, numbers[1])
	}
	runs, err := h.summaries(ctx, where, page.size()+1)
	if err != nil || len(runs) <= page.size() {
		return RunList{Runs: runs}, err
	}
	last := runs[page.size()-1]
	return RunList{runs[:page.size()], fmt.Sprintf("%d.%d.%s", last.EndedAt.UnixMicro(), last.Repository.ID, last.ID)}, nil
}

func (h *History) summaries(ctx context.Context, where *conditions, limit int) ([]Summary, error) {
	fields := func(s *Summary) []any { return []any{database.JSON(s), &s.Repository.ID, &s.Repository.Name} }
	return database.List(ctx, h.db, fields, `
		SELECT summary, repository, (SELECT name FROM history_repositories p WHERE p.id = repository)
		FROM history_runs WHERE `+where.String()+`
		ORDER BY ended_at DESC, id DESC, repository DESC LIMIT `+strconv.Itoa(limit), where.args...)
}

// position reads some numbers and a text, with a dot after each number.
func position(after string, count int) (numbers []int64, text string, _ error) {
	parts := strings.SplitN(after, ".", count+1)
	if len(parts) <= count {
		return nil, "", ErrBadPage
	}
	for _, part := range parts[:count] {
		number, err := strconv.ParseInt(part, 10, 64)
		if err != nil {
			return nil, "", ErrBadPage
		}
		numbers = append(numbers, number)
	}
	return numbers, parts[count], nil
}

// Choices are the values that a filter can take, each in order of name.
type Choices struct {
	Repositories    []Repository
	Authors, Agents []string
}

// Choices returns those of some repositories.
func (h *History) Choices(ctx context.Context, repositories []int64) (Choices, error) {
	all, err := h.Repositories(ctx)
	if err != nil {
		return Choices{}, err
	}
	people, err := database.List(ctx, h.db, func(p *person) []any { return []any{&p.author, &p.agent} },
		`SELECT DISTINCT author, agent FROM history_days WHERE `+among("repository", repositories))
	authors, agents := map[string]bool{}, map[string]bool{}
	for _, p := range people {
		authors[p.author], agents[p.agent] = true, true
	}
	delete(authors, "")
	delete(agents, "")
	return Choices{
		Repositories: slices.DeleteFunc(all, func(r Repository) bool { return !slices.Contains(repositories, r.ID) }),
		Authors:      slices.Sorted(maps.Keys(authors)), Agents: slices.Sorted(maps.Keys(agents)),
	}, err
}

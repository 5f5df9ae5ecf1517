package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"lattice/app/database"
	"lattice/judge/evidence"
)

// Spec is a spec as the latest run that judged its criteria saw it. That run's
// pull request may not be merged.
type Spec struct {
	evidence.Spec
	Criteria []evidence.Criterion
	Run      Summary
}

// SpecList is a page of specs, by repository and then by id.
type SpecList struct {
	Specs []Spec
	// Next is empty on the last page.
	Next string
}

type specKey struct {
	repository int64
	id         string
}

// Specs lists the specs whose criteria the selected runs judged.
func (h *History) Specs(ctx context.Context, filter Filter, page Page) (SpecList, error) {
	where := filter.runs()
	if page.After != "" {
		numbers, id, err := position(page.After, 1)
		if err != nil {
			return SpecList{}, err
		}
		where.add("(repository, spec) > (?, ?)", numbers[0], id)
	}
	keys, err := database.List(ctx, h.db, func(k *specKey) []any { return []any{&k.repository, &k.id} }, `
		SELECT repository, spec FROM history_specs WHERE `+where.String()+`
		GROUP BY repository, spec ORDER BY repository, spec LIMIT `+strconv.Itoa(page.size()+1), where.args...)
	if err != nil {
		return SpecList{}, err
	}
	var list SpecList
	if len(keys) > page.size() {
		keys = keys[:page.size()]
		list.Next = fmt.Sprintf("%d.%s", keys[len(keys)-1].repository, keys[len(keys)-1].id)
	}
	for _, key := range keys {
		spec, err := h.spec(ctx, filter, key)
		if errors.Is(err, ErrNotFound) {
			continue // pruned meanwhile
		} else if err != nil {
			return SpecList{}, err
		}
		list.Specs = append(list.Specs, spec)
	}
	return list, nil
}

func (h *History) spec(ctx context.Context, filter Filter, key specKey) (Spec, error) {
	filter.Repositories = []int64{key.repository}
	where := filter.runs()
	where.add("repository = ? AND spec = ?", key.repository, key.id)
	ids, err := database.Column[string](ctx, h.db, `SELECT run FROM history_specs WHERE `+where.String()+` ORDER BY ended_at DESC, run DESC LIMIT 1`, where.args...)
	if err != nil {
		return Spec{}, err
	} else if len(ids) == 0 {
		return Spec{}, ErrNotFound
	}
	run, err := readRun(ctx, h.db, filter.Repositories, ids[0])
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{Spec: evidence.Spec{ID: key.id}, Run: run.Summary()}
	if i := slices.IndexFunc(run.Report.Specs, func(s evidence.Spec) bool { return database.Key(s.ID) == key.id }); i >= 0 {
		spec.Spec = run.Report.Specs[i]
	}
	spec.Criteria = slices.DeleteFunc(run.Report.Criteria, func(c evidence.Criterion) bool { return database.Key(c.Spec) != key.id })
	return spec, nil
}

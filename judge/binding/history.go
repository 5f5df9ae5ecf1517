package binding

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"lattice/judge/spec"
)

// landing is one change on the base's mainline, with the claims that it brought.
type landing struct {
	claims []*claim
	// existed and touched are sets of spec paths: those in the commit, and
	// those that it changed or named.
	existed, touched map[string]bool
}

// landings groups claims by the change that brought them, oldest first.
func landings(ctx context.Context, in Input, claims []*claim) ([]*landing, error) {
	if len(claims) == 0 {
		return nil, nil
	}
	origins, err := originsOf(ctx, in, claims)
	if err != nil {
		return nil, err
	}
	mainline, err := in.Repo.Mainline(ctx, in.Base.Tree.Commit)
	if err != nil {
		return nil, err
	}
	slices.Reverse(mainline)

	var list []*landing
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, commit := range mainline {
		if len(origins[commit]) == 0 {
			continue
		}
		l := &landing{claims: origins[commit], existed: map[string]bool{}, touched: map[string]bool{}}
		list = append(list, l)
		group.Go(func() error { return l.read(ctx, in, mainline[max(0, i-1)], commit) })
	}
	return list, group.Wait()
}

func originsOf(ctx context.Context, in Input, claims []*claim) (map[string][]*claim, error) {
	lines := map[string][]int{}
	for _, c := range claims {
		lines[c.test.File] = append(lines[c.test.File], c.line)
	}
	var mu sync.Mutex
	commits := map[string]map[int]string{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for file := range lines {
		group.Go(func() error {
			byLine, err := in.Repo.Origins(ctx, in.Base.Tree.Commit, file, lines[file])
			mu.Lock()
			defer mu.Unlock()
			commits[file] = byLine
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	origins := map[string][]*claim{}
	for _, c := range claims {
		commit := commits[c.test.File][c.line]
		origins[commit] = append(origins[commit], c)
	}
	return origins, nil
}

// read learns which specs a commit had and touched. The first commit is its
// own parent, and so touched none in particular.
func (l *landing) read(ctx context.Context, in Input, parent, commit string) error {
	var files []string
	for _, s := range in.Base.Specs {
		files = append(files, s.Path, cmp.Or(s.TaskList(), s.Path))
	}
	after, err := in.Repo.Files(ctx, commit, files...)
	if err != nil {
		return err
	}
	before, messages := after, []string(nil)
	if parent != commit {
		if before, err = in.Repo.Files(ctx, parent, files...); err != nil {
			return err
		}
		if messages, err = in.Repo.Messages(ctx, parent, commit); err != nil {
			return err
		}
	}
	var named []string
	for _, message := range messages {
		named = append(named, spec.ReadDirectives(message).Specs...)
	}
	for _, s := range in.Base.Specs {
		l.existed[s.Path] = after[s.Path] != ""
		l.touched[s.Path] = after[s.Path] != before[s.Path] || after[s.TaskList()] != before[s.TaskList()] ||
			slices.ContainsFunc(named, func(name string) bool { return Refers(name, s.Path, s.Names()...) })
	}
	return nil
}

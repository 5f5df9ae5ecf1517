package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lattice/app"
	"lattice/app/database"
	"lattice/app/history"
	"lattice/app/history/reports"
	"lattice/judge/workspace"
)

// scopeFlags say which history a command works on, and which part of it.
type scopeFlags struct {
	dataDir, project     string
	all                  bool
	runsDir, outcomesDir string
	author, agent        string
	since, until         string
	limit                int
	json                 bool
	format, out          string

	// adds is set by a command that is of no use without a lasting history.
	adds bool
	// here is the current repository, or zero on the service's data.
	here history.Repository
}

func (flags *scopeFlags) registerPlace(cmd *cobra.Command) {
	flags.limit, flags.format = 20, "markdown"
	f := cmd.Flags()
	f.StringVar(&flags.dataDir, "data-dir", "", "use the service's data folder, or its database, at `PATH` or a Postgres URL")
	f.StringVar(&flags.project, "project", "", "use the repository of this `NAME`, not the current one")
	f.BoolVar(&flags.all, "all", false, "use every repository in your history")
	f.BoolVar(&flags.json, "json", false, "answer in JSON")
}

func (flags *scopeFlags) registerOutput(cmd *cobra.Command) {
	flags.registerPlace(cmd)
	cmd.Flags().StringVar(&flags.out, "out", "", "write to `FILE`")
}

func (flags *scopeFlags) registerFilter(cmd *cobra.Command) {
	flags.registerOutput(cmd)
	f := cmd.Flags()
	f.StringVar(&flags.author, "author", "", "only runs of this `AUTHOR`")
	f.StringVar(&flags.agent, "agent", "", "only runs of this `AGENT`")
	f.StringVar(&flags.since, "since", "", "from this `DAY` on, as 2026-01-31 in UTC")
	f.StringVar(&flags.until, "until", "", "up to and including this `DAY`")
	f.StringVar(&flags.runsDir, "dir", "", "read the records in this `FOLDER`, in place of the history")
	f.StringVar(&flags.outcomesDir, "outcomes-dir", "", "read the outcomes in this `FOLDER`, in place of the history")
}

func (flags *scopeFlags) registerReport(cmd *cobra.Command) {
	flags.registerFilter(cmd)
	cmd.Flags().IntVar(&flags.limit, "limit", flags.limit, "list at most `N`")
	cmd.Flags().StringVar(&flags.format, "format", flags.format, "`markdown` or json")
}

// within opens the history, brings it up to date with lattice/state, and runs work on the chosen part.
func (flags *scopeFlags) within(ctx context.Context, work func(reports.Scope) error) error {
	return flags.open(ctx, func(h *history.History, folders []string) (err error) {
		importer := history.Importer{History: h, Into: flags.here}
		for _, folder := range folders {
			if err := importer.Import(ctx, folder); err != nil {
				return err
			}
		}
		warnOf(importer.Unreadable)
		scope := reports.Scope{History: h, Limit: flags.limit, Unreadable: importer.Unreadable}
		if scope.Filter, err = flags.filter(ctx, h); err != nil {
			return err
		}
		return work(scope)
	})
}

func warnOf(unreadable []history.Unreadable) {
	for _, u := range unreadable {
		fmt.Fprintf(os.Stderr, "lattice: warning: left out %q: %s\n", u.Path, u.Problem)
	}
}

// open passes work the history, and the folders of records that belong in it.
func (flags *scopeFlags) open(ctx context.Context, work func(*history.History, []string) error) error {
	folders := slices.DeleteFunc([]string{flags.runsDir, flags.outcomesDir}, func(dir string) bool { return dir == "" })
	var file string
	var err error
	switch {
	case flags.limit < 1 || flags.limit > 1_000_000:
		return errors.New("--limit must be from 1 to 1000000")
	case flags.format != "markdown" && flags.format != "json":
		return fmt.Errorf("--format is %q, not markdown or json", flags.format)
	case flags.dataDir != "" && len(folders) > 0:
		return errors.New("--data-dir does not go with --dir or --outcomes-dir")
	case flags.dataDir != "":
		file, err = serviceDatabase(flags.dataDir)
	case len(folders) > 0:
		flags.here, flags.all = history.LocalRepository(projectRoot(ctx)), true
	default:
		root := projectRoot(ctx)
		flags.here, folders = history.LocalRepository(root), stateFolders(root)
		if flags.adds || os.Getenv("LATTICE_HISTORY") != history.Off {
			file, err = history.LocalPath()
		}
	}
	if err != nil {
		return err
	}
	if file == "" {
		scratch, err := os.MkdirTemp("", "lattice-history-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		file = filepath.Join(scratch, "history.db")
	}
	h, err := history.Open(ctx, file)
	if err != nil {
		return fmt.Errorf("history %s: %w", database.Name(file), err)
	}
	return errors.Join(work(h, folders), h.Close())
}

func stateFolders(root string) []string {
	state := filepath.Join(root, "lattice", "state")
	return slices.DeleteFunc([]string{filepath.Join(state, "eval-runs"), filepath.Join(state, "outcomes")}, func(folder string) bool {
		_, err := os.Stat(folder)
		return errors.Is(err, fs.ErrNotExist)
	})
}

// projectRoot is the current folder when that is in no repository: records need no git.
func projectRoot(ctx context.Context) string {
	repo, err := workspace.OpenLocal(ctx, ".")
	if err != nil {
		dir, _ := filepath.Abs(".")
		return dir
	}
	defer repo.Close()
	return repo.Root
}

func serviceDatabase(path string) (string, error) {
	if database.IsPostgres(path) {
		return path, nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, app.DatabaseName)
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("--data-dir has no database of the service: %w", err)
	}
	return filepath.Abs(path)
}

func (flags *scopeFlags) repositories(ctx context.Context, h *history.History) ([]history.Repository, error) {
	if flags.project == "" && !flags.all && flags.dataDir == "" {
		return []history.Repository{flags.here}, nil
	}
	all, err := h.Repositories(ctx)
	if err != nil || flags.project == "" {
		return all, err
	}
	if all = slices.DeleteFunc(all, func(r history.Repository) bool { return !strings.EqualFold(r.Name, flags.project) }); len(all) == 0 {
		return nil, fmt.Errorf("the history has no repository %q: lattice eval query --all lists them", flags.project)
	}
	return all, nil
}

func (flags *scopeFlags) filter(ctx context.Context, h *history.History) (history.Filter, error) {
	repositories, err := flags.repositories(ctx, h)
	from, fromErr := parseDay("since", flags.since, 0)
	to, toErr := parseDay("until", flags.until, 1)
	return history.Filter{Repositories: history.IDs(repositories), From: from, To: to, Author: flags.author, Agent: flags.agent}, cmp.Or(err, fromErr, toErr)
}

func parseDay(flag, text string, addDays int) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, fmt.Errorf("--%s is %q, not a day such as 2026-01-31", flag, text)
	}
	return day.AddDate(0, 0, addDays), nil
}

func (flags *scopeFlags) show(report reports.Report) error {
	if flags.json || flags.format == "json" {
		return emitJSON(flags.out, report)
	}
	return emit(flags.out, []byte(report.Markdown()))
}

func emitJSON[T any](file string, value T) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return emit(file, append(content, '\n'))
}

func emit(file string, content []byte) error {
	if file != "" && file != standardOutput {
		return writeOutput(file, content)
	}
	_, err := os.Stdout.Write(content)
	return err
}

// findRun takes a run's id or a record's file. Without either, it finds the latest run.
func (flags *scopeFlags) findRun(ctx context.Context, scope reports.Scope, name string) (history.Run, error) {
	ids := scope.Filter.Repositories
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		run, err := history.ReadRecordFile(name)
		if err != nil {
			return run, fmt.Errorf("%s: %w", name, err)
		}
		run.Repository = flags.here
		known, err := scope.History.RunWithoutLogs(ctx, ids, run.Report.RunID)
		if err == nil {
			run.Repository, run.Outcomes = known.Repository, known.Outcomes
		} else if !errors.Is(err, history.ErrNotFound) {
			return run, err
		}
		return run, nil
	}
	if name == "" {
		latest, err := scope.History.Runs(ctx, history.RunFilter{Filter: scope.Filter}, history.Page{Size: 1})
		if err != nil || len(latest.Runs) == 0 {
			return history.Run{}, cmp.Or(err, errors.New("the history has no run yet: run lattice judge, or lattice eval import"))
		}
		name, ids = latest.Runs[0].ID, []int64{latest.Runs[0].Repository.ID}
	}
	run, err := scope.History.Run(ctx, ids, name)
	if errors.Is(err, history.ErrNotFound) {
		err = fmt.Errorf("%q is neither a file nor a run in the history: lattice eval history lists them", name)
	}
	return run, err
}

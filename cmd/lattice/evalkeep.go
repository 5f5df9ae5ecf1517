package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"lattice/app/history"
	"lattice/judge/evidence"
)

// keepRun adds a run to the user's history. Whatever goes wrong is a warning, and no part of the verdict.
func keepRun(ctx context.Context, root string, report evidence.Report) {
	if report.RunID == "" || ctx.Err() != nil || os.Getenv("LATTICE_HISTORY") == history.Off {
		return
	}
	if err := saveLocally(ctx, root, report); err != nil {
		fmt.Fprintln(os.Stderr, "lattice: warning: the history is not up to date:", err)
	}
}

func saveLocally(ctx context.Context, root string, report evidence.Report) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	file, err := history.LocalPath()
	if err != nil {
		return err
	}
	h, err := history.Open(ctx, file)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	defer h.Close()
	run := history.Run{Repository: history.LocalRepository(root), Source: history.FromLocal, Report: report, Logs: history.LogsOf(report)}
	var keep history.Retention
	if err := errors.Join(h.Save(ctx, run), keep.ReadEnvironment(os.Getenv)); err != nil {
		return err
	}
	_, err = h.Prune(ctx, keep, time.Now(), nil)
	return err
}

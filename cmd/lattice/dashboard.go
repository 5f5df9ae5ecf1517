package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"lattice/app/dashboard"
	"lattice/app/history"
	"lattice/judge/terminal/plain"
	"lattice/judge/workspace"
)

type dashboardFlags struct {
	listen, export string
	all            bool
}

func dashboardCommand() *cobra.Command {
	var flags dashboardFlags
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Show this repository's runs, specs and trends in a browser",
		Long: `Show the runs of lattice judge in this repository: each run with its evidence and
logs, each spec's criteria, and charts over time. The pages have no sign-in, so
they are served on loopback only.`,
		Example: `  lattice dashboard
  lattice dashboard --all --listen 127.0.0.1:8081
  lattice dashboard --export report`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	cmd.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:0", "loopback `ADDRESS` to serve on; port 0 takes a free one")
	cmd.Flags().StringVar(&flags.export, "export", "", "write the pages, logs and records into `DIR`, and exit")
	cmd.Flags().BoolVar(&flags.all, "all", false, "show every repository in your history")
	cmd.MarkFlagsMutuallyExclusive("listen", "export")
	return cmd
}

func (flags *dashboardFlags) run(cmd *cobra.Command) (err error) {
	if cmd.Flag("export").Changed && flags.export == "" {
		return errors.New("--export needs a folder")
	}
	ctx := logger().WithContext(cmd.Context())
	var pages dashboard.Local
	if pages.Only, err = flags.repositories(ctx); err != nil {
		return err
	}
	file, err := history.LocalPath()
	if err != nil {
		return err
	}
	if pages.History, err = history.Open(ctx, file); err != nil {
		return fmt.Errorf("history %s: %w", file, err)
	}
	defer pages.History.Close()

	if flags.export != "" {
		files, err := pages.Export(ctx, flags.export)
		if err != nil {
			return fmt.Errorf("export: %w", err)
		}
		fmt.Printf("Wrote %s. Open %s\n", plain.Count(files, "file", ""), filepath.Join(flags.export, dashboard.IndexFile))
		return nil
	}
	listener, err := dashboard.Listen(flags.listen)
	if err != nil {
		return err
	}
	fmt.Printf("The dashboard is at http://%s\nPress Ctrl-C to stop.\n", listener.Addr())
	return pages.Serve(ctx, listener)
}

func (flags *dashboardFlags) repositories(ctx context.Context) ([]int64, error) {
	if flags.all {
		return nil, nil
	}
	repo, err := workspace.OpenLocal(ctx, ".")
	if err != nil {
		return nil, fmt.Errorf("%w\nWith --all, the dashboard shows every repository in your history", err)
	}
	defer repo.Close()
	return []int64{history.LocalRepository(repo.Root).ID}, nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"lattice/app/dashboard"
	"lattice/app/history/reports"
	"lattice/judge/terminal/plain"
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
		Long: `Show this repository's runs, from lattice judge and from lattice/state: each with
its evidence and logs, each spec's criteria, and charts over time. The pages have
no sign-in, so they are served on loopback only.`,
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

func (flags *dashboardFlags) run(cmd *cobra.Command) error {
	if cmd.Flag("export").Changed && flags.export == "" {
		return errors.New("--export needs a folder")
	}
	ctx, place := logger().WithContext(cmd.Context()), scopeFlags{all: flags.all, limit: 1, format: "json"}
	return place.within(ctx, func(scope reports.Scope) error {
		pages := dashboard.Local{History: scope.History, Repositories: scope.Filter.Repositories}
		if flags.export != "" {
			return exportDashboard(ctx, pages, flags.export)
		}
		listener, err := dashboard.Listen(flags.listen)
		if err != nil {
			return err
		}
		fmt.Printf("The dashboard is at http://%s\nPress Ctrl-C to stop.\n", listener.Addr())
		return pages.Serve(ctx, listener)
	})
}

func exportDashboard(ctx context.Context, pages dashboard.Local, dir string) error {
	files, err := pages.Export(ctx, dir)
	if err != nil {
		return fmt.Errorf("export: %w", err)
	}
	fmt.Printf("Wrote %s. Open %s\n", plain.Count(files, "file", ""), filepath.Join(dir, dashboard.IndexFile))
	return nil
}

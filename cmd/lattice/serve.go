package main

import (
	"cmp"
	"errors"
	"net"
	"os"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"lattice/app"
	"lattice/app/logs"
	"lattice/judge/sandbox"
	"lattice/judge/terminal"
)

func serveCommand() *cobra.Command {
	var file, role string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long: `Run the GitHub App. It takes webhooks at POST /api/github/hook, and refuses to
start without a webhook secret and a working bubblewrap.

Settings come from a YAML file, or from these variables, which win:
  LATTICE_APP_ID            the App's number (required)
  LATTICE_PRIVATE_KEY_FILE  the App's private key (required)
  LATTICE_WEBHOOK_SECRET    the App's webhook secret (required)
  LATTICE_GITHUB_API_URL    default https://api.github.com
  LATTICE_LISTEN            default 127.0.0.1:8080
  LATTICE_PUBLIC_URL        where GitHub and people reach the service
  LATTICE_CLIENT_ID         with the secret and the public URL, opens the dashboard
  LATTICE_CLIENT_SECRET     a client secret of the App
  LATTICE_DATA_DIR          default ./lattice-data
  LATTICE_DATABASE_URL      postgres://...; default: SQLite in the data folder
  LATTICE_ROLE              web, worker or both (the default)
  LATTICE_WORKERS           runs at once; default: half the cores, at least 2
  LATTICE_RUNS_PER_AUTHOR   default: three quarters of all workers, at least 2
  LATTICE_SHUTDOWN_GRACE    how long runs get to finish; default 20s
  LATTICE_TAKEOVER_AFTER    how long a process can be silent; default 20s
  LATTICE_SIGNING_KEY_FILE  default: a key made in the data folder
  LATTICE_METRICS_LISTEN    where to serve /metrics; default: nowhere
  LATTICE_DISK_BUDGET       for mirrors, caches and logs; default 40GiB
  LATTICE_KEEP_RUNS_DAYS    default forever
  LATTICE_KEEP_LOGS_DAYS    default 90`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := app.LoadConfig(file, func(name string) string {
				if name == "LATTICE_ROLE" {
					return cmp.Or(role, os.Getenv(name))
				}
				return os.Getenv(name)
			})
			if err != nil {
				return err
			}
			var box sandbox.Sandbox
			if config.Role != app.Web {
				if box, err = app.NewSandbox(cmd.Context(), config); err != nil {
					return err
				}
			}
			listener, err := net.Listen("tcp", config.Listen)
			if err != nil {
				return err
			}
			service, err := app.New(cmd.Context(), config, box, logger(config.Secrets()...))
			if err != nil {
				return errors.Join(err, listener.Close())
			}
			return service.Serve(cmd.Context(), listener)
		},
	}
	cmd.Flags().StringVar(&file, "config", "", "read settings from this YAML `FILE`")
	cmd.Flags().StringVar(&role, "role", "", "on Postgres, play one `ROLE`: web, worker or both")
	return cmd
}

// logger writes JSON lines, except to a person at a terminal.
func logger(values ...string) zerolog.Logger {
	secrets := logs.NewSecrets(values...)
	log := zerolog.New(secrets.Writer(os.Stderr))
	if screen := terminal.Detect(os.Stderr, os.Getenv); screen.Live {
		log = log.Output(secrets.Writer(zerolog.ConsoleWriter{Out: os.Stderr, NoColor: !screen.Color}))
	}
	return log.Level(zerolog.InfoLevel).With().Timestamp().Logger()
}

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lattice/app/setup"
)

func setupCommand() *cobra.Command {
	options := setup.Options{Out: os.Stdout}
	var paste bool
	cmd := &cobra.Command{
		Use:   "setup --url URL",
		Short: "Register the GitHub App",
		Long: `Register the GitHub App in your browser, and keep its credentials as settings
for lattice serve. It overwrites nothing and prints no secret, and it ends by
saying how to install the App and require its check.`,
		Example: `  lattice setup --url https://lattice.example.com --org my-org
  lattice setup --url https://lattice.example.com --org my-org --github github.example.com --paste`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Dir == "" {
				settings, err := os.UserConfigDir()
				if err != nil {
					return fmt.Errorf("%w: name a folder with --dir", err)
				}
				options.Dir = filepath.Join(settings, "lattice")
			}
			if paste {
				options.Paste = os.Stdin
			}
			return setup.Run(cmd.Context(), options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.PublicURL, "url", "", "the `URL` at which GitHub and people will reach the service")
	flags.StringVar(&options.Organization, "org", "", "the organisation `NAME` that owns the App (default: your own account)")
	flags.StringVar(&options.GitHub, "github", "github.com", "the `HOST` of GitHub: your Enterprise Server, or SUBDOMAIN.ghe.com")
	flags.StringVar(&options.Dir, "dir", "", "keep the credentials in this `FOLDER` (default: lattice in your configuration folder)")
	flags.Uint16Var(&options.Port, "port", 0, "serve the page on this `PORT` of 127.0.0.1 (default: a free one)")
	flags.BoolVar(&paste, "paste", false, "for a browser that cannot reach this machine: paste GitHub's answer here")
	return cmd
}

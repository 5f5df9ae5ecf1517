// Package demo is `lattice demo`: the real service beside a stand-in for
// GitHub, judging a short story of pull requests.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"lattice/app"
	"lattice/app/dashboard/signin"
	"lattice/app/standin"
	"lattice/judge/sandbox"
	"lattice/judge/workspace"
	"lattice/webhook"
)

// Options says how the demo is shown.
type Options struct {
	// Once ends the demo after the story, instead of serving the page until ctx ends.
	Once bool
	// Listen is the page's loopback address. The default is a free port.
	Listen string
	Out    io.Writer
	Color  bool
}

// Run tells the story, and fails if a verdict is not the expected one. It
// removes its files before it returns.
func Run(ctx context.Context, options Options) error {
	// A closed terminal or pipe would otherwise end the process before it cleans up.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	return run(ctx, options, loadSample())
}

func run(ctx context.Context, options Options, commits sample) (err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("the demo's sample needs Go: %w", err)
	}
	gh, err := standin.Start(standin.Options{Listen: options.Listen})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gh.Close()) }()
	dir, err := os.MkdirTemp("", "lattice-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, workspace.RemoveAll(dir)) }()

	err = perform(ctx, options, commits, gh, dir)
	// An interrupt makes whatever was under way fail, in its own words.
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case options.Once:
		return fmt.Errorf("the story did not end: %w", context.Cause(ctx))
	default:
		return nil
	}
}

func perform(ctx context.Context, options Options, commits sample, gh *standin.Server, dir string) (err error) {
	out := newConsole(options)
	out.heading("Lattice demo")
	out.say("The real service judges pull requests on a local stand-in for GitHub.")
	serving, stop, err := startService(ctx, gh, dir, out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()

	if !options.Once {
		out.say("Watch at " + gh.URL)
	}
	if err := tell(serving, gh, commits, out, !options.Once); err != nil {
		return err
	}
	out.heading("Every verdict was the expected one.")
	if !options.Once {
		out.say("Open " + gh.URL + " to read the comments, click Re-run or Escalate, or comment /lattice help.")
		out.say("A check's Details opens the dashboard: sign in as " + maintainer + ".\nPress Ctrl-C to stop.")
		<-serving.Done()
	}
	return nil
}

// startService returns a context that lasts as long as the service, and a
// function that stops the service and returns its error.
func startService(ctx context.Context, gh *standin.Server, dir string, out *console) (serving context.Context, stop func() error, err error) {
	config := app.Config{
		AppID: gh.AppID, PrivateKeyFile: filepath.Join(dir, "key.pem"), WebhookSecret: gh.WebhookSecret,
		ClientID: standin.ClientID, ClientSecret: gh.ClientSecret, GitHubAPIURL: gh.APIURL, DataDir: filepath.Join(dir, "data"),
		Sandbox: sandbox.Config{Registries: []string{}, CacheSeeds: sandbox.HostCaches(ctx)},
	}
	if err := os.WriteFile(config.PrivateKeyFile, gh.PrivateKey, 0o600); err != nil {
		return nil, nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	config.PublicURL = "http://" + listener.Addr().String()
	box, err := app.NewSandbox(ctx, config)
	switch {
	case ctx.Err() != nil:
		return nil, nil, errors.Join(context.Cause(ctx), listener.Close())
	case err != nil:
		// Safe here alone: the page cannot push, so only the sample is ever run.
		box = sandbox.Host{}
		out.say("Without a working bubblewrap, the demo runs its own sample unsandboxed. `lattice serve` never does.")
		out.aside(err.Error())
	default:
		out.say("Their code runs in a bubblewrap sandbox.")
	}

	service, err := app.New(ctx, config, box, out.logger())
	if err != nil {
		return nil, nil, errors.Join(err, listener.Close())
	}
	gh.SetWebhookURL(config.PublicURL + webhook.Path)
	gh.SetCallbackURL(config.PublicURL + signin.CallbackPath)
	gh.Narrate("Each check's **Details** leads to its run in [the dashboard](" + config.PublicURL + "). " +
		"The repository is private: `" + author + "` and `" + maintainer + "` can read it, and `visitor` cannot.")

	serving, cancel := context.WithCancelCause(ctx)
	stopped := make(chan error, 1)
	go func() {
		stopped <- service.Serve(serving, listener)
		cancel(errors.New("the service stopped"))
	}()
	return serving, func() error {
		cancel(nil)
		return <-stopped
	}, nil
}

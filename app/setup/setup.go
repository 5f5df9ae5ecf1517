package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"lattice/app/hub"
)

// GitHub forgets a registration that has taken longer.
const flowLife = time.Hour

// Options say which App to register, and how to talk to the person who does it.
type Options struct {
	// PublicURL is where GitHub and people will reach the service.
	PublicURL string
	// GitHub is the host or URL of the site. The default is github.com.
	GitHub string
	// Organization owns the App. Without it, the person does.
	Organization string
	Dir          string
	// Port of 127.0.0.1 serves the page. Zero takes a free one.
	Port uint16
	// Paste, if set, is where a person whose browser cannot reach the page types GitHub's answer.
	Paste io.Reader
	Out   io.Writer
}

// flow is one registration under way.
type flow struct {
	target target
	folder folder
	// state is the path of the page too, so other users of the machine and other sites learn neither.
	state string
	// done is closed once a code is spent. The App and failure are set by then.
	done chan struct{}

	mu      sync.Mutex
	out     io.Writer
	ended   bool
	app     hub.Credentials
	failure error
}

// Run registers the App, keeps its credentials in options.Dir, and says what is left to do.
func Run(ctx context.Context, options Options) error {
	target, err := newTarget(options)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return err
	}
	f := &flow{target: target, folder: folder(dir), state: rand.Text(), done: make(chan struct{}), out: options.Out}
	if err := f.folder.prepare(); err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(options.Port)})
	if err != nil {
		return fmt.Errorf("%w: choose another with --port", err)
	}
	defer listener.Close()
	if err := f.invite(listener.Addr().String(), options.Paste != nil); err != nil {
		return err
	}
	server := &http.Server{Handler: f.pages(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	defer stop(ctx, server)
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	if options.Paste != nil {
		go func() {
			f.readPasted(ctx, options.Paste)
			giveUp(errors.New("the input ended"))
		}()
	}
	return f.wait(ctx)
}

// stop lets the browser have its last page.
func stop(ctx context.Context, server *http.Server) {
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
}

func (f *flow) wait(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, flowLife, errors.New("GitHub's hour has passed"))
	defer cancel()
	select {
	case <-f.done:
	case <-ctx.Done():
	}
	// A code that is being spent holds the lock until its credentials are on disk.
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.ended {
		f.ended = true
		return fmt.Errorf("setup did not finish: %w\nIf GitHub made the App, delete it at %s, and run setup again", context.Cause(ctx), f.target.apps())
	}
	return f.failure
}

var errWrongState = errors.New("this answer belongs to another run of lattice setup")

func (f *flow) checkState(state string) error {
	if subtle.ConstantTimeCompare([]byte(state), []byte(f.state)) != 1 {
		return errWrongState
	}
	return nil
}

// redeem spends a code. After an error, which it also prints, the flow still waits.
func (f *flow) redeem(ctx context.Context, code string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended {
		return errors.New("setup has ended")
	}
	// Neither a closed tab nor an interrupt may drop GitHub's only answer.
	ctx = context.WithoutCancel(ctx)
	app, err := f.convert(ctx, code)
	if err != nil {
		fmt.Fprintf(f.out, "Not yet: %v\nOnce that is put right, reload the page or paste again.\n", err)
		return err
	}
	f.app, f.failure, f.ended = app, f.finish(ctx, app), true
	close(f.done)
	return nil
}

func (f *flow) convert(ctx context.Context, code string) (hub.Credentials, error) {
	if code == "" {
		return hub.Credentials{}, errors.New("the address holds no code")
	}
	if err := f.folder.prepare(); err != nil {
		return hub.Credentials{}, err
	}
	app, err := hub.Convert(ctx, f.target.api, code)
	if err != nil {
		return app, fmt.Errorf("GitHub gave no credentials for the code, which works once and for an hour: %w", err)
	}
	return app, nil
}

func (f *flow) finish(ctx context.Context, app hub.Credentials) error {
	unsigned := app.WebhookSecret == ""
	app.WebhookSecret = cmp.Or(app.WebhookSecret, rand.Text()+rand.Text())
	settingsPage := f.target.apps() + "/" + app.Slug
	kept, err := f.folder.keep(f.target, app)
	if kept == "" {
		return fmt.Errorf("App %d is registered, but no folder would take its credentials: %w\nMake new ones at %s, or delete the App there and run setup again", app.ID, err, settingsPage)
	} else if err != nil {
		fmt.Fprintf(f.out, "\n%s failed at the last moment, so the credentials are in a new folder: %v\n", f.folder, err)
	}
	f.explain(kept, app)
	if !unsigned {
		return nil
	}
	if err := f.setWebhookSecret(ctx, app); err != nil {
		return fmt.Errorf("the App has no webhook secret yet: %w\nCopy webhook_secret from %s into %s. All else is done", err, kept.path(ConfigFile), settingsPage)
	}
	return nil
}

func (f *flow) setWebhookSecret(ctx context.Context, app hub.Credentials) error {
	github, err := hub.NewApp(f.target.api, app.ID, []byte(app.PEM))
	if err != nil {
		return err
	}
	return github.Registration().SetHookSecret(ctx, app.WebhookSecret)
}

package setup

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lattice/app/hub"
	"lattice/checks"
)

// invite says how to begin. The page is served at address.
func (f *flow) invite(address string, paste bool) error {
	if !paste {
		_, port, _ := net.SplitHostPort(address)
		_, err := fmt.Fprintf(f.out, `Open this in a browser, within an hour:

  http://%[1]s/%[2]s

If the browser is on another machine, run this there first, or start again with --paste:

  ssh -N -L %[3]s:%[1]s THIS-HOST

`, address, f.state, port)
		return err
	}
	var page bytes.Buffer
	if err := f.writeForm(&page, "form", address); err != nil {
		return err
	}
	_, err := fmt.Fprintf(f.out, `Copy this whole line into a browser's address bar, and create the App within an hour:

data:text/html;charset=utf-8;base64,%s

GitHub then sends the browser to a page on %s, which will not load.
Paste that page's address here:
`, base64.StdEncoding.EncodeToString(page.Bytes()), address)
	return err
}

// readPasted takes the address that GitHub sent the browser to, or only its code.
func (f *flow) readPasted(ctx context.Context, input io.Reader) {
	for lines := bufio.NewScanner(input); lines.Scan(); {
		code := strings.Trim(lines.Text(), " \t\"'<>\uFEFF")
		if code == "" {
			continue
		}
		if _, query, isAddress := strings.Cut(code, "?"); isAddress {
			values, _ := url.ParseQuery(query) // What cannot be read fails the check of the state.
			if err := f.checkState(values.Get("state")); err != nil {
				f.say(fmt.Sprintf("Not yet: %v. If that run was yours, paste only the code.", err))
				continue
			}
			code = values.Get("code")
		}
		if f.redeem(ctx, code) == nil {
			return
		}
	}
}

func (f *flow) say(line string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	fmt.Fprintln(f.out, line)
}

func installPage(app hub.Credentials) string { return app.HTMLURL + "/installations/new" }

// explain says what is left to do.
func (f *flow) explain(kept folder, app hub.Credentials) {
	host := ""
	if f.target.site != "https://github.com" {
		_, name, _ := strings.Cut(f.target.site, "://")
		host = " --hostname " + quoted(name)
	}
	fmt.Fprintf(f.out, `
Registered %[1]s as App %[2]d. Its credentials are in %[3]s
GitHub does not show them again, so back that folder up.

1. Start the service, behind a proxy that serves it at %[4]s

     lattice doctor --server --config %[5]s
     lattice serve --config %[5]s

2. Install the App on your repositories:

     %[6]s

3. In each, run lattice init and open a pull request with what it wrote. Merge that
   once its %[7]s check has passed: the first needs a maintainer's /lattice approve.

4. Require the check, pinned to App %[2]d. Unpinned, anyone with write access can
   report a check of that name. Import the ruleset under Settings > Rules, or run:

     gh api%[8]s repos/OWNER/REPO/rulesets --input %[9]s
`, app.Slug, app.ID, kept, f.target.service, quoted(kept.path(ConfigFile)), installPage(app), checks.Name, host, quoted(kept.path(RulesetFile)))
}

func quoted(word string) string {
	text, _ := syntax.Quote(word, syntax.LangBash) // It refuses only a zero byte, which no path or host holds.
	return text
}

// ruleset requires the App's own check on a repository's default branch.
func ruleset(appID int64) []byte {
	return fmt.Appendf(nil, `{
  "name": %[1]q,
  "target": "branch",
  "enforcement": "active",
  "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}},
  "rules": [
    {
      "type": "required_status_checks",
      "parameters": {
        "strict_required_status_checks_policy": false,
        "required_status_checks": [{"context": %[1]q, "integration_id": %[2]d}]
      }
    }
  ]
}
`, checks.Name, appID)
}

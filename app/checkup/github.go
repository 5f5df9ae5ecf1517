package checkup

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"lattice/app/hub"
	"lattice/webhook"
)

// noticeable is a gap between the clocks that lets the App sign in, but matters to approvals.
const noticeable = 5 * time.Second

const (
	tryAgain   = "Run this again, and if it lasts, see whether GitHub is down."
	inSettings = "In the App's settings, "
)

func (e *examination) github(ctx context.Context, registration hub.Registration) {
	asked := time.Now()
	profile, told, err := registration.Profile(ctx)
	// GitHub read its clock while the request was under way, and dropped the fraction of a second.
	ahead := max(asked.Sub(told.Add(time.Second)), min(time.Since(told), 0)).Round(time.Second)
	tolerated := told.IsZero() || (ahead < hub.MostAhead && -ahead < hub.MostBehind)
	who := fmt.Sprintf("App %d", e.config.AppID)
	switch {
	case err == nil:
		e.ok("key", fmt.Sprintf("GitHub accepts it as %s, %s", who, profile.Slug))
	case hub.Unauthorised(err) && !tolerated:
		e.fail("key", "GitHub refuses it while the clock is wrong", "Set the clock, and run this again.")
	case hub.Unauthorised(err):
		e.fail("key", "GitHub refuses it as a key of "+who+": "+err.Error(), "Compare app_id with the App ID in the App's settings, and generate a new key there if this one was deleted.")
	case hub.Refused(err):
		e.fail("key", "GitHub does not show "+who+": "+err.Error(), "Correct app_id or github_api_url, which for Enterprise Server ends in /api/v3. An IP allow list must admit this machine.")
	default:
		e.fail("key", "GitHub could not be asked: "+err.Error(), "Check github_api_url, which for Enterprise Server ends in /api/v3, and the network. Name a private certificate authority in SSL_CERT_FILE.")
	}
	if !told.IsZero() {
		e.clock(ahead, tolerated)
	} else if err == nil {
		e.warn("clock", "GitHub's answer has no date to compare it with", "Keep the clock in sync, and let your proxy pass the Date header.")
	}
	if err == nil {
		e.access(ctx, registration, profile)
		e.webhook(ctx, registration)
	}
}

func (e *examination) clock(ahead time.Duration, tolerated bool) {
	const fix = "Keep it in sync, as with: timedatectl set-ntp true"
	gap := fmt.Sprintf("it is %s ahead of GitHub's", ahead)
	if ahead < 0 {
		gap = fmt.Sprintf("it is %s behind GitHub's", -ahead)
	}
	switch {
	case !tolerated:
		e.fail("clock", fmt.Sprintf("%s, and signing in fails from %s ahead or %s behind", gap, hub.MostAhead, hub.MostBehind), fix)
	case ahead.Abs() > noticeable:
		e.warn("clock", gap, fix)
	default:
		e.ok("clock", fmt.Sprintf("it is within %s of GitHub's", noticeable))
	}
}

func (e *examination) webhook(ctx context.Context, registration hub.Registration) {
	hook, err := registration.Hook(ctx)
	if err != nil {
		e.fail("webhook", "its settings could not be read: "+err.Error(), tryAgain)
		return
	}
	wanted := "https://YOUR-HOST" + webhook.Path
	if e.config.PublicURL != "" {
		wanted = shown(strings.TrimSuffix(e.config.PublicURL, "/") + webhook.Path)
	}
	setURL := inSettings + "make the webhook active, with the URL " + wanted
	switch actual := shown(hook.URL); {
	case hook.URL == "":
		e.fail("webhook", "the App has none", setURL)
		return
	case e.config.PublicURL != "" && !strings.EqualFold(actual, wanted), !strings.HasSuffix(actual, webhook.Path):
		// A relay or a proxy can make another address right. The last delivery tells.
		e.warn("webhook", "GitHub sends events to "+actual+", not to "+wanted, setURL+", unless you forward them.")
	default:
		e.ok("webhook", "GitHub sends events to "+actual)
	}
	if hook.ContentType != "json" {
		e.warn("webhook", "events come as a form, which can swell a large one past the limit of 25 MB", `As the App, send {"content_type": "json"} to PATCH /app/hook/config.`)
	}
	if hook.MaskedSecret == "" {
		e.fail("webhook", "GitHub has no webhook secret, so the service refuses every event", inSettings+"set the webhook secret to the service's webhook_secret.")
	}
	e.lastDelivery(ctx, registration)
}

// shown leaves out the parts of an address that can hold a secret.
func shown(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "an address that is no URL"
	}
	return (&url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}).String()
}

// lastDelivery only warns, since the service may not have been started yet.
func (e *examination) lastDelivery(ctx context.Context, registration hub.Registration) {
	last, err := registration.LastDelivery(ctx)
	if err != nil {
		e.warn("webhook", "its deliveries could not be read: "+err.Error(), tryAgain)
	}
	if last == nil {
		return
	}
	const again = " Then redeliver it, under Advanced in the App's settings."
	which := "the last event, at " + last.GetDeliveredAt().UTC().Format(time.RFC3339)
	switch code := last.GetStatusCode(); {
	case code/100 == 2:
		e.ok("webhook", which+", was taken")
	case code == http.StatusBadRequest:
		e.warn("webhook", which+", was refused, as one with a wrong signature is", "Give GitHub and the service the same webhook secret."+again)
	default:
		e.warn("webhook", which+", did not arrive: "+last.GetStatus(), "Start the service, and let GitHub reach it at that address."+again)
	}
}

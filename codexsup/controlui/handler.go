package controlui

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/netguard"
)

// Options configure [New].
type Options struct {
	// Service does all the work, with the rights that a signed-in browser is to
	// have: pass a view from [codexsup.Supervisor.As].
	Service codexsup.Service
	// Pairing serves the nodes page, which is left out when it is nil.
	Pairing gateway.Pairing
	// StateDir keeps the codes and the browsers' sessions, so that they outlive
	// a restart. See [codexsup.DefaultStateDir].
	StateDir string
	// Store, if set, keeps the sessions instead, so that a browser stays signed
	// in when another server of that store takes over.
	Store store.Store
	// LinkCommand is the command that prints a new link. A browser that is not
	// signed in is told to run it.
	LinkCommand string

	// Identify puts the host's own sign-in in place of links, Service and
	// Pairing. It is asked at each request, and with a page's first request
	// again before each change that the page is sent, so it must be quick.
	Identify func(r *http.Request) (v Visitor, signedIn bool)
	// SignInURL is where a browser that Identify does not know is sent.
	SignInURL string

	// AllowedHosts and BehindTLSProxy are as in [gateway.Options].
	AllowedHosts   []string
	BehindTLSProxy bool

	// Logger is silent when nil. It never gets a code or a cookie.
	Logger *slog.Logger
}

// Handler serves the UI. Mount it on a path that ends in a slash, with or
// without [http.StripPrefix].
type Handler struct {
	opts     Options
	passes   passes
	sessions sessions
	guarded  http.Handler
	openings openings

	life context.Context
	end  context.CancelFunc
	open sync.WaitGroup

	mu     sync.Mutex
	tabs   map[*tab]struct{}
	asides []aside
	// lingering ends the watch that [Handler.linger] began.
	lingering *time.Timer
}

// New makes a Handler. [Handler.Link] gives the way in.
func New(opts Options) (*Handler, error) {
	if (opts.Service == nil) == (opts.Identify == nil) {
		return nil, codexsup.ErrInvalidArgument.Errorf("the Control UI needs either a Service, for browsers that sign in by link, or Identify")
	}
	kept, err := passesIn(opts.StateDir)
	if err != nil {
		return nil, err
	}
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	h := &Handler{opts: opts, passes: kept, sessions: kept, tabs: map[*tab]struct{}{}}
	if opts.Store != nil {
		h.sessions = storedSessions{opts.Store}
	}
	if opts.Identify == nil {
		h.opts.Identify = h.byLink
	}
	h.life, h.end = context.WithCancel(context.Background())
	h.guarded = netguard.Policy{Hosts: opts.AllowedHosts, BehindTLSProxy: opts.BehindTLSProxy}.Guard(http.HandlerFunc(h.route))
	return h, nil
}

// Close cuts the tabs' WebSockets, which an [http.Server] does not, and waits
// for their work. Turns go on.
func (h *Handler) Close() error {
	h.mu.Lock()
	h.end()
	h.mu.Unlock()
	h.open.Wait()
	return nil
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// ServeHTTP refuses another origin and an unknown host name before all else.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-DNS-Prefetch-Control", "off")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	h.guarded.ServeHTTP(w, r)
}

// route reads only the path's last part. Every page is one level deep and
// every link is relative, so the prefix never has to be known.
func (h *Handler) route(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]
	switch {
	case r.Method == http.MethodPost:
		h.serveAction(w, r, name)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD, POST")
		http.Error(w, "the Control UI takes only GET and POST", http.StatusMethodNotAllowed)
	case isAsset(name):
		serveAsset(w, r, name)
	case name == "count.svg":
		serveCountIcon(w, r)
	case name == "signin" && h.takesLinks():
		h.signIn(w, r)
	default:
		h.serveVisitor(w, r, name)
	}
}

func (h *Handler) serveVisitor(w http.ResponseWriter, r *http.Request, name string) {
	switch visitor, signedIn := h.visitor(r); {
	case !signedIn && h.opts.SignInURL != "":
		http.Redirect(w, r, h.opts.SignInURL, http.StatusSeeOther)
	case !signedIn:
		h.turnAway(w, "Sign in", "This browser is not signed in.")
	case name == "live":
		h.serveTab(w, r, visitor)
	case name == "text":
		h.serveWholeText(w, r, visitor)
	case name == "image":
		h.serveImage(w, r, visitor)
	case name == "export":
		h.serveExport(w, r, visitor)
	default:
		h.servePage(w, r, visitor, name)
	}
}

func (h *Handler) serveFailure(w http.ResponseWriter, title string, err error) {
	writePage(w, statusOf(err), "notice", notice{Title: title, Text: h.explain(err), Onward: true})
}

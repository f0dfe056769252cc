package controlui_test

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/controlui"
)

// visitor is an HTTP client with its own cookies, which follows no redirect.
type visitor struct {
	*site
	client *http.Client
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (s *site) visitor() visitor {
	jar, err := cookiejar.New(nil)
	s.ok(err)
	return visitor{s, &http.Client{
		Jar: jar, Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// request takes headers as pairs of name and value.
func (v visitor) request(method, address string, form url.Values, headers ...string) answer {
	v.t.Helper()
	r, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
	v.ok(err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := v.client.Do(r)
	v.ok(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	v.ok(err)
	return answer{response.StatusCode, response.Header, string(body)}
}

func (v visitor) expect(status int, text, method, address string, form url.Values, headers ...string) answer {
	v.t.Helper()
	got := v.request(method, address, form, headers...)
	if got.status != status || !strings.Contains(got.body, text) {
		v.t.Fatalf("%s %s gave %d, want %d with %q:\n%s", method, address, got.status, status, text, got.body)
	}
	return got
}

func (v visitor) signIn() visitor {
	v.t.Helper()
	v.expect(http.StatusSeeOther, "", "GET", v.link(), nil)
	return v
}

func TestLinkSignsInOnce(t *testing.T) {
	s := newSite(t).start()
	first, second, link := s.visitor(), s.visitor(), s.link()
	first.expect(http.StatusUnauthorized, "codexsup link", "GET", s.url(""), nil)
	first.expect(http.StatusOK, "", "HEAD", link, nil)

	cookie, err := http.ParseSetCookie(first.expect(http.StatusSeeOther, "", "GET", link, nil).header.Get("Set-Cookie"))
	s.ok(err)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || cookie.MaxAge <= 0 {
		t.Errorf("the cookie is %s", cookie)
	}
	policy := first.expect(http.StatusOK, "<h1>Home</h1>", "GET", s.url(""), nil).header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") || strings.Contains(policy, "*") {
		t.Errorf("the content policy is %q", policy)
	}
	first.expect(http.StatusSeeOther, "", "GET", link, nil)
	for _, refused := range []string{link, s.url("signin?code=wrong"), s.url("signin"), s.url("signin?code=" + cookie.Value)} {
		second.expect(http.StatusUnauthorized, "codexsup link", "GET", refused, nil)
	}

	s.ok(filepath.WalkDir(filepath.Join(s.stateDir, "control-ui"), func(path string, entry fs.DirEntry, err error) error {
		s.ok(err)
		info, err := entry.Info()
		s.ok(err)
		content, _ := os.ReadFile(path)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 || strings.Contains(path+string(content), cookie.Value) {
			t.Errorf("%s, with mode %s, gives the session away", path, info.Mode())
		}
		return nil
	}))
}

func TestOneOfRacingBrowsersGetsTheLink(t *testing.T) {
	s := newSite(t).start()
	link, err := controlui.Link(s.stateDir, s.url(""))
	s.ok(err)
	var winners atomic.Int32
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() {
			if s.visitor().request("GET", link, nil).status == http.StatusSeeOther {
				winners.Add(1)
			}
		})
	}
	racing.Wait()
	if winners.Load() != 1 {
		t.Fatalf("%d browsers were let in", winners.Load())
	}
}

func TestSessionOutlivesARestartAndEnds(t *testing.T) {
	s := newSite(t).start()
	leaving, staying, unused := s.visitor().signIn(), s.visitor().signIn(), s.link()
	s.stop()
	s.start()

	address, err := url.Parse(s.url(""))
	s.ok(err)
	copied := leaving.client.Jar.Cookies(address)[0].String()
	s.visitor().expect(http.StatusOK, "Home", "GET", s.url(""), nil, "Cookie", copied)
	leaving.expect(http.StatusOK, "", "POST", s.url("signout"), nil)
	s.visitor().expect(http.StatusUnauthorized, "", "GET", s.url(""), nil, "Cookie", copied)
	staying.expect(http.StatusOK, "Home", "GET", s.url(""), nil)

	kept, err := filepath.Glob(filepath.Join(s.stateDir, "control-ui", "*"))
	s.ok(err)
	for _, path := range kept {
		s.ok(os.WriteFile(path, []byte(time.Now().Add(-time.Minute).Format(time.RFC3339)), 0o600))
	}
	staying.expect(http.StatusUnauthorized, "", "GET", s.url(""), nil)
	staying.expect(http.StatusUnauthorized, "", "GET", unused, nil)
}

func TestStrangersAreRefused(t *testing.T) {
	s := newSite(t)
	thread := s.home.Add(codextest.Thread{})
	v, form := s.start().visitor().signIn(), url.Values{"id": {thread.ID}}
	for _, origin := range []string{"http://other.test", "http://127.0.0.1:1", "null"} {
		v.expect(http.StatusForbidden, "origin", "POST", s.url("continue"), form, "Origin", origin)
		v.expect(http.StatusForbidden, "origin", "GET", s.url("live"), nil, "Origin", origin)
	}
	for _, page := range []string{s.url(""), s.url("ui.js"), s.link()} {
		v.expect(http.StatusForbidden, "host name", "GET", page, nil, "Host", "rebound.test")
	}
	for _, page := range []string{"", "nodes", "thread?id=" + thread.ID, "text?id=" + thread.ID, "chat", "live"} {
		s.visitor().expect(http.StatusUnauthorized, "not signed in", "GET", s.url(page), nil)
	}
	s.visitor().expect(http.StatusUnauthorized, "signed in", "POST", s.url("continue"), form)
	v.expect(http.StatusNotFound, "no such page", "GET", s.url("continue?id="+thread.ID), nil)
	if chats, err := s.sup.Chats(t.Context()); err != nil || len(chats) > 0 {
		t.Fatalf("a refused request made %v, %v", chats, err)
	}
	v.expect(http.StatusOK, "chat?key=", "POST", s.url("continue"), form, "Origin", "http://"+s.address)
}

func TestSignOutEndsOpenSockets(t *testing.T) {
	v := newSite(t).start().visitor().signIn()
	socket, _, err := websocket.Dial(t.Context(), v.url("live?page=nodes"), &websocket.DialOptions{HTTPClient: v.client}) //nolint:bodyclose // the socket owns it
	v.ok(err)
	defer func() { _ = socket.CloseNow() }()
	v.expect(http.StatusOK, "", "POST", v.url("signout"), nil)
	var ended atomic.Bool
	go func() {
		for err == nil {
			_, _, err = socket.Read(t.Context())
		}
		ended.Store(true)
	}()
	v.until("the socket ends", ended.Load)
}

func TestTheServiceHoldsEveryGate(t *testing.T) {
	s := newSite(t)
	thread := s.home.Add(codextest.Thread{})
	pick := url.Values{"pick": {"id=" + thread.ID}}
	v := s.start().visitor().signIn()
	v.expect(http.StatusOK, "no other runner", "POST", s.url("archive"), pick)
	v.expect(http.StatusBadRequest, "too large", "POST", s.url("send"), url.Values{"text": {strings.Repeat("x", 13*codexsup.MaxInput+2*codexsup.MaxImageBytes)}})

	s.stop()
	s.scope = codexsup.ScopeRead
	s.start()
	pick.Set("confirmed", "on")
	v.expect(http.StatusOK, "scope: operator.write", "POST", s.url("archive"), pick)
	v.expect(http.StatusForbidden, "scope: operator.write", "POST", s.url("continue"), url.Values{"id": {thread.ID}})
	if s.archived(thread) {
		t.Fatal("the thread was archived")
	}
}

func TestMountsBehindStripPrefix(t *testing.T) {
	s := newSite(t)
	s.wrap = func(ui http.Handler) http.Handler { return http.StripPrefix(prefix, ui) }
	v := s.start().visitor().signIn()
	v.expect(http.StatusOK, `/ui.js"`, "GET", s.url(""), nil)
	v.expect(http.StatusOK, "WebSocket", "GET", s.url("ui.js"), nil)
}

func TestFormSentBeforeTheScriptHasLoadedLeavesThePageAsItIs(t *testing.T) {
	t.Parallel()
	s := newSite(t).start()
	v := s.visitor().signIn()
	v.expect(http.StatusNoContent, "", "POST", s.url("signout"), nil, "Sec-Fetch-Mode", "navigate")
	v.expect(http.StatusOK, "", "GET", s.url(""), nil)
}

package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/coder/websocket"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// browser makes the requests that the UI's pages do, and draws nothing.
type browser struct {
	client *http.Client
	base   string
}

// signIn uses the one link that a serve prints.
func (w *way) signIn(ctx context.Context, s served) (browser, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return browser{}, err
	}
	base, code, _ := strings.Cut(s.UIURL, "signin")
	b := browser{&http.Client{Jar: jar, Transport: &http.Transport{MaxIdleConnsPerHost: listClients}}, base}
	w.atClose(func() error { b.client.CloseIdleConnections(); return nil })
	return b, errorOf(b.fetch(ctx, "signin"+code, nil))
}

func (b browser) fetch(ctx context.Context, address string, form url.Values) (string, error) {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	return b.request(ctx, method, address, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

func (b browser) request(ctx context.Context, method, address, contentType string, content io.Reader) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, b.base+address, content)
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := b.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), expect(err, response.StatusCode == http.StatusOK, "the UI answered %s: %.200s", response.Status, body)
}

// chatAfter posts a form that leads to a Chat, and returns its key.
func (b browser) chatAfter(ctx context.Context, action string, form url.Values) (string, error) {
	body, err := b.fetch(ctx, action, form)
	if err != nil {
		return "", err
	}
	var outcome struct {
		Go string `json:"go"`
	}
	if err := jsonx.Unmarshal([]byte(body), &outcome); err != nil {
		return "", err
	}
	return url.QueryUnescape(strings.TrimPrefix(outcome.Go, "./chat?key="))
}

// tab is the socket over which a page is kept up to date.
type tab struct{ *websocket.Conn }

func (b browser) open(ctx context.Context, query url.Values) (tab, error) {
	socket, _, err := websocket.Dial(ctx, b.base+"live?"+query.Encode(), &websocket.DialOptions{HTTPClient: b.client}) //nolint:bodyclose // Dial does
	if err == nil {
		socket.SetReadLimit(-1)
	}
	return tab{socket}, err
}

// await returns the first message that has the text.
func (t tab) await(ctx context.Context, text string) (string, error) {
	for {
		_, data, err := t.Read(ctx)
		if err != nil || strings.Contains(string(data), text) {
			return string(data), err
		}
	}
}

// glance opens a page only until it shows the text.
func (b browser) glance(ctx context.Context, query url.Values, text string) (string, error) {
	t, err := b.open(ctx, query)
	if err != nil {
		return "", err
	}
	defer func() { _ = t.CloseNow() }()
	return t.await(ctx, text)
}

// list asks again for a page that came before its rows were ready.
func (b browser) list(ctx context.Context, q query) (p page, err error) {
	address, body := cmp.Or(q.cursor, "?in=title&q="+url.QueryEscape(q.search)), ""
	for err == nil && !strings.Contains(body, `id="rows:`+codexsup.LocalHost) {
		body, err = b.fetch(ctx, address, nil)
	}
	for _, rest := range strings.Split(body, `<li id="row:`+codexsup.LocalHost+":")[1:] {
		id, _, _ := strings.Cut(rest, `"`)
		p.ids = append(p.ids, id)
	}
	if before, _, more := strings.Cut(body, `" rel="next"`); more {
		p.next = strings.TrimPrefix(html.UnescapeString(before[strings.LastIndex(before, `"`)+1:]), "./")
	}
	return p, expect(err, !strings.Contains(body, `<p class="problem">`), "the page shows a problem")
}

func openUI(ctx context.Context, at site, w *way) error {
	s, err := w.serve(ctx, at)
	if err != nil {
		return err
	}
	// The Gateway tells what a page does not: a message's id, and that a turn is stored.
	client, err := w.dial(ctx, s)
	if err != nil {
		return err
	}
	b, err := w.signIn(ctx, s)
	if err != nil {
		return err
	}

	w.list = b.list
	w.watch = func(ctx context.Context) (func() (string, error), error) {
		t, err := b.open(ctx, nil)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = t.CloseNow() })
		next := func() (string, error) { return t.await(ctx, "row:") }
		_, err = next()
		return next, err
	}
	w.transcript = func(ctx context.Context, thread, want string) (string, error) {
		return b.glance(ctx, url.Values{"page": {"thread"}, "id": {thread}}, want)
	}
	w.adopt = func(ctx context.Context, thread string) (string, error) {
		return b.chatAfter(ctx, "continue", url.Values{"id": {thread}})
	}
	w.fork = func(ctx context.Context, key, before string) (string, error) {
		return b.chatAfter(ctx, "fork", url.Values{"key": {key}, "message": {before}})
	}
	w.archive = func(ctx context.Context, thread string) error {
		_, err := b.fetch(ctx, "archive", url.Values{"pick": {"id=" + thread}, "confirmed": {"on"}})
		return err
	}

	var chat tab
	w.visit = func(ctx context.Context, key string) (err error) {
		if chat, err = b.open(ctx, url.Values{"page": {"chat"}, "key": {key}}); err != nil {
			return err
		}
		opened := chat
		context.AfterFunc(ctx, func() { _ = opened.CloseNow() })
		_, err = chat.await(ctx, "imported")
		return err
	}
	say := func(ctx context.Context, action, key, text, once string) (string, error) {
		if _, err := b.fetch(ctx, action, url.Values{"key": {key}, "text": {text}, "once": {once}}); err != nil {
			return "", err
		}
		return chat.await(ctx, codextest.Echo(text))
	}
	w.ask = func(ctx context.Context, key, text string) (string, error) {
		return say(ctx, "ask", key, text, rand.Text())
	}
	w.send = func(ctx context.Context, key, text string) (string, error) {
		once := rand.Text()
		shown, err := say(ctx, "send", key, text, once)
		if err != nil {
			return "", err
		}
		turn, err := client.Attach(ctx, key, once)
		if err == nil {
			_, err = turn.Wait(ctx)
		}
		return shown, err
	}
	b.offerOverviews(w)
	b.offerTransfers(w)
	return nil
}

var (
	shownInput = regexp.MustCompile(`(\d+) input, `)
	madeThread = regexp.MustCompile(`thread\?id=([\da-f-]+)`)
)

// captured passes on err, or else gives the pattern's group in text.
func captured(pattern *regexp.Regexp, text string, err error) (string, error) {
	match := pattern.FindStringSubmatch(text)
	if err := expect(err, match != nil, "%.200q lacks %s", text, pattern); err != nil {
		return "", err
	}
	return match[1], nil
}

func (b browser) offerOverviews(w *way) {
	w.search = func(ctx context.Context, words string) (string, error) {
		return b.glance(ctx, url.Values{"q": {words}}, "<mark>")
	}
	w.status = func(ctx context.Context, want string) (string, error) { return b.glance(ctx, nil, want) }
	w.usage = func(ctx context.Context) (sum int64, err error) {
		page, err := b.glance(ctx, url.Values{"page": {"usage"}}, "By model")
		_, byModel, _ := strings.Cut(page, "By model")
		shown, err := captured(shownInput, byModel, err)
		if err != nil {
			return 0, err
		}
		return strconv.ParseInt(shown, 10, 64)
	}
}

func (b browser) offerTransfers(w *way) {
	w.adoptFull = func(ctx context.Context, thread string) (string, error) {
		return b.chatAfter(ctx, "continue", url.Values{"id": {thread}, "mode": {string(codexsup.ContinueFull)}})
	}
	w.closeChat = func(ctx context.Context, key string) (string, error) {
		return b.fetch(ctx, "close", url.Values{"key": {key}})
	}
	w.export = func(ctx context.Context, thread string) ([]byte, error) {
		file, err := b.fetch(ctx, "export?id="+thread, nil)
		return []byte(file), err
	}
	w.importFile = func(ctx context.Context, file []byte, cwd string) (string, error) {
		outcome, err := b.request(ctx, http.MethodPost, "import?cwd="+url.QueryEscape(cwd), "application/octet-stream", bytes.NewReader(file))
		return captured(madeThread, outcome, err)
	}
	w.rescue = func(ctx context.Context, thread string) (string, error) {
		outcome, err := b.fetch(ctx, "rescue", url.Values{"id": {thread}, "confirmed": {"on"}})
		return captured(madeThread, outcome, err)
	}
	w.rename = func(ctx context.Context, thread, name string) error {
		return errorOf(b.fetch(ctx, "rename", url.Values{"id": {thread}, "title": {name}}))
	}
}

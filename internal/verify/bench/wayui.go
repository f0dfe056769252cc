package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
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

func (b browser) fetch(ctx context.Context, address string, form url.Values) (string, error) {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, b.base+address, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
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
	jar, err := cookiejar.New(nil)
	if err != nil {
		return err
	}
	base, code, _ := strings.Cut(s.UIURL, "signin")
	b := browser{&http.Client{Jar: jar, Transport: &http.Transport{MaxIdleConnsPerHost: listClients}}, base}
	w.atClose(func() error { b.client.CloseIdleConnections(); return nil })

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
		t, err := b.open(ctx, url.Values{"page": {"thread"}, "id": {thread}})
		if err != nil {
			return "", err
		}
		defer func() { _ = t.CloseNow() }()
		return t.await(ctx, want)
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
	_, err = b.fetch(ctx, "signin"+code, nil)
	return err
}

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"iter"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

func openAPI(ctx context.Context, at site, w *way) error {
	return w.embed(ctx, embedding(at.home, at.stateDir))
}

func (w *way) embed(ctx context.Context, options codexsup.Options) error {
	sup, err := codexsup.Open(ctx, options)
	if err != nil {
		return err
	}
	w.atClose(sup.Close)
	w.use(sup)
	return nil
}

// served is what `codexsup serve` prints once it is ready, and its token.
type served struct {
	URL    string `json:"url"`
	UIURL  string `json:"uiUrl"`
	token  string
	*child `json:"-"`
}

func (at site) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, at.program, args...)
	cmd.Env, cmd.Dir = environment(at.home, at.stateDir), at.home.Work
	return cmd
}

func (w *way) serve(ctx context.Context, at site) (served, error) {
	s := served{token: rand.Text()}
	cmd := at.command(context.WithoutCancel(ctx), "serve", "--port", "0", "--json")
	cmd.Env = append(cmd.Env, "CODEXSUP_TOKEN="+s.token)
	var err error
	if s.child, err = startChild(cmd, filepath.Dir(at.stateDir)); err != nil {
		return s, err
	}
	w.server = s.process()
	w.atClose(s.stop)
	err = s.readLine(&s)
	return s, err
}

func (w *way) dial(ctx context.Context, s served) (*gateway.Client, error) {
	client, err := gateway.Dial(ctx, gateway.DialOptions{URL: s.URL, Token: s.token})
	if err == nil {
		w.atClose(client.Close)
		w.use(client)
	}
	return client, err
}

func openGateway(ctx context.Context, at site, w *way) error {
	s, err := w.serve(ctx, at)
	if err != nil {
		return err
	}
	w.another = func(ctx context.Context) (*way, error) {
		other := new(way)
		_, err := other.dial(ctx, s)
		return other, err
	}
	_, err = w.dial(ctx, s)
	return err
}

func (w *way) use(service codexsup.Service) {
	w.list = func(ctx context.Context, q query) (page, error) {
		wanted := codexsup.Query{Search: q.search, Limit: q.limit()}
		if q.cursor != "" {
			wanted.Cursors = map[string]string{codexsup.LocalHost: q.cursor}
		}
		for host, err := range service.List(ctx, wanted) {
			return pageOf(host), errors.Join(err, host.Err())
		}
		return page{}, errNoHost
	}
	w.watch = func(ctx context.Context) (func() (string, error), error) {
		pull, stop := iter.Pull2(service.Watch(ctx, codexsup.Query{}))
		w.atClose(func() error { stop(); return nil })
		next := func() (string, error) {
			change, err, more := pull()
			return change.ThreadID, expect(err, more, "the watch has ended")
		}
		_, err := next()
		return next, err
	}
	w.transcript = func(ctx context.Context, thread, _ string) (string, error) {
		transcript, err := service.Transcript(ctx, codexsup.Ref{ThreadID: thread}, codexsup.Page{})
		return newestTurn(transcript.Turns), err
	}
	w.adopt = func(ctx context.Context, thread string) (string, error) {
		chat, err := service.Continue(ctx, codexsup.Ref{ThreadID: thread})
		return chat.Key, err
	}
	w.send, w.ask = toTheEnd(service.Send), toTheEnd(service.Ask)
	w.lastMessage = func(ctx context.Context, key string) (string, error) {
		history, err := service.History(ctx, key, "")
		return lastForkable(history), err
	}
	w.fork = func(ctx context.Context, key, before string) (string, error) {
		chat, err := service.Fork(ctx, key, before)
		return chat.Key, err
	}
	w.archive = func(ctx context.Context, thread string) error {
		_, err := service.Archive(ctx, codexsup.Ref{ThreadID: thread}, codexsup.ArchiveOptions{ConfirmNoOtherRunner: true})
		return err
	}
	w.useOverviews(service)
	w.useTransfers(service)
}

func (w *way) useOverviews(service codexsup.Service) {
	w.search = func(ctx context.Context, words string) (ids string, err error) {
		hits, err := hitsOf(ctx, service, codexsup.SearchQuery{Text: words})
		for _, hit := range hits {
			ids += hit.ThreadID + " "
		}
		return ids, err
	}
	w.status = func(ctx context.Context, _ string) (string, error) {
		overview, err := service.Status(ctx, codexsup.StatusQuery{})
		text, errText := jsonx.Marshal(overview)
		return string(text), errors.Join(err, errText)
	}
	w.usage = func(ctx context.Context) (int64, error) {
		report, err := service.Usage(ctx, codexsup.UsageQuery{})
		return inputTokens(report), err
	}
}

func (w *way) useTransfers(service codexsup.Service) {
	w.adoptFull = func(ctx context.Context, thread string) (string, error) {
		chat, err := service.ContinueWith(ctx, codexsup.Ref{ThreadID: thread}, codexsup.ContinueOptions{Mode: codexsup.ContinueFull})
		return chat.Key, err
	}
	w.closeChat = func(ctx context.Context, key string) (string, error) {
		handoff, err := service.CloseChat(ctx, key)
		return handoff.Command, err
	}
	w.export = func(ctx context.Context, thread string) ([]byte, error) {
		var file bytes.Buffer
		_, err := service.Export(ctx, codexsup.Ref{ThreadID: thread}, &file, codexsup.ExportOptions{})
		return file.Bytes(), err
	}
	w.importFile = func(ctx context.Context, file []byte, cwd string) (string, error) {
		made, err := service.Import(ctx, bytes.NewReader(file), codexsup.ImportOptions{NewThread: codexsup.NewThread{Cwd: cwd}})
		return made.ThreadID, err
	}
	w.rescue = func(ctx context.Context, thread string) (string, error) {
		made, err := service.Rescue(ctx, codexsup.Ref{ThreadID: thread}, codexsup.RescueOptions{})
		return made.ThreadID, err
	}
	w.rename = func(ctx context.Context, thread, name string) error {
		return service.Rename(ctx, codexsup.Ref{ThreadID: thread}, name)
	}
}

func hitsOf(ctx context.Context, service codexsup.Service, q codexsup.SearchQuery) (hits []codexsup.Hit, _ error) {
	for host, err := range service.Search(ctx, q) {
		if err := errors.Join(err, host.Error.Err()); err != nil {
			return nil, err
		}
		hits = append(hits, host.Hits...)
	}
	return hits, nil
}

func inputTokens(report codexsup.UsageReport) (sum int64) {
	for _, row := range report.Rows {
		sum += row.Input
	}
	return sum
}

func pageOf(host codexsup.Host) page {
	p := page{ids: make([]string, len(host.Sessions)), next: host.NextCursor}
	for i := range host.Sessions {
		p.ids[i] = host.Sessions[i].ThreadID
	}
	return p
}

func newestTurn(turns []appserver.Turn) string {
	var text strings.Builder
	if len(turns) > 0 {
		for _, item := range turns[0].Items {
			text.Write(item.Raw)
		}
	}
	return text.String()
}

func lastForkable(history codexsup.History) (id string) {
	for _, message := range history.Messages {
		if message.CanFork {
			id = message.ID
		}
	}
	return id
}

func toTheEnd(start func(context.Context, string, codexsup.Input) (codexsup.Turn, error)) func(ctx context.Context, key, text string) (string, error) {
	return func(ctx context.Context, key, text string) (string, error) {
		turn, err := start(ctx, key, codexsup.Input{Text: text})
		if err != nil {
			return "", err
		}
		result, err := turn.Wait(ctx)
		return result.Text, err
	}
}

package interop_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
)

func TestOpenClawCLIListsContinuesAndArchivesAtOurGateway(t *testing.T) {
	ctx, oc := openClaw(t)
	g := fleettest.NewGateway(t)
	named, unnamed := addThreads(g.Home)
	var printed struct {
		Hosts      []codexsup.Host `json:"hosts"`
		SessionKey string          `json:"sessionKey"`
		OK         bool            `json:"ok"`
	}
	cli := func(command string, args ...string) []byte {
		t.Helper()
		args = append(args, "--json", "--url", g.URL, "--token", g.Token(), "--timeout", "600000")
		out := expect.Must(oc.CLI(ctx, "codex", command, args...))(t)
		expect.OK(t, jsonx.Unmarshal(out, &printed))
		return out
	}

	if out := cli("sessions"); bytes.Contains(out, []byte(secret)) || len(printed.Hosts) != 1 || len(printed.Hosts[0].Sessions) != 2 {
		t.Fatalf("sessions printed %s", out)
	}
	expect.Same(t, "the older row's name", printed.Hosts[0].Sessions[1].Name, named.Name)

	cli("continue", named.ID)
	history := expect.Must(g.Sup.History(ctx, printed.SessionKey, ""))(t)
	expect.Same(t, "the number of mirrored messages", len(history.Messages), 4)

	cli("archive", unnamed.ID, "--confirm-no-other-runner")
	expect.Same(t, "ok", printed.OK, true)
	if _, err := g.Sup.Transcript(ctx, codexsup.Ref{ThreadID: unnamed.ID}, codexsup.Page{}); !errors.Is(err, codexsup.ErrIneligible) {
		t.Fatalf("reading the archived thread gave %v", err)
	}
}

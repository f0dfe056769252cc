package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/node"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

const demoConfig = `{
  plugins: {entries: {codex: {config: {supervision: {enabled: true}}}}},
  gateway: {nodes: {commands: {allow: %s}}},
}`

// serveDemo is a real serve on the demo's home, with a real node on a second one.
func (a *app) serveDemo(ctx context.Context, home *codextest.Home) error {
	here, err := a.locations()
	if err != nil {
		return err
	}
	// Ordinary Chats run on their agent's own Codex home.
	if err := home.WriteConfig(here.agentHome(codexsup.MainAgent), ""); err != nil {
		return err
	}
	allowed, err := jsonx.Marshal(nodecmd.Commands(nodecmd.Turns))
	if err != nil {
		return err
	}
	if err := os.WriteFile(here.config, fmt.Appendf(nil, demoConfig, allowed), 0o600); err != nil {
		return err
	}
	s, err := (&serveCommand{Port: new(uint16), linkCommand: "codexsup demo --serve"}).start(ctx, a)
	if err != nil {
		return err
	}
	if err := a.pairDemoNode(ctx, s, filepath.Join(here.stateDir, "build-server")); err != nil {
		return a.unlessStopped(err)
	}
	a.hint("The other commands work on it too: codexsup sessions --url %s --token \"$(cat '%s')\"", s.URL, s.tokenFile)
	a.Out.Printf("\n")
	return s.announceAndWait(ctx, a)
}

func (a *app) pairDemoNode(ctx context.Context, s *server, dir string) error {
	home, err := a.demoHome(ctx, dir)
	if err != nil {
		return err
	}
	if err := home.Store(nodeSamples(time.Now())); err != nil {
		return err
	}
	if _, err := a.leaveWaiting(ctx, home); err != nil {
		a.warn("No thread waits for you, since Codex's daemon did not start here: %v", err)
	}
	sup, err := codexsup.Open(ctx, codexsup.Options{StateDir: dir, CodexHome: home.Dir, Resident: true})
	if err != nil {
		return err
	}
	a.atExit(sup.Close)
	token, err := s.gateway.NodeToken(ctx)
	if err != nil {
		return err
	}
	statuses, paired := make(chan node.Status), make(chan struct{})
	defer close(paired)
	a.background(ctx, func(ctx context.Context) {
		err := node.Run(ctx, sup, node.Options{
			URL: s.URL, Token: token, StateDir: dir, Name: filepath.Base(dir), AllowResume: true,
			OnStatus: func(status node.Status) {
				select {
				case statuses <- status:
				case <-paired:
				}
			},
		})
		if err != nil {
			a.warn("The node stopped: %v", err)
			close(statuses)
		}
	})
	a.Status("Pairing a node…")
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case status, running := <-statuses:
			if !running {
				return shown{statusFailed}
			}
			if status.State == node.Disconnected {
				continue
			}
			if _, err := s.gateway.ApproveNode(ctx, status.NodeID); err != nil || status.State == node.Connected {
				return err
			}
		}
	}
}

func nodeSamples(now time.Time) []codextest.Thread {
	sample := func(age time.Duration, name, user, assistant string) codextest.Thread {
		return codextest.Thread{Name: name, Time: now.Add(-age), Branch: "main", Turns: []codextest.Turn{{User: user, Assistant: assistant}}}
	}
	return []codextest.Thread{
		sample(40*time.Minute, "Nightly build runs out of disk", "Why did last night's build fail?", "The layer cache filled the disk. Prune what is older than a week before each build."),
		sample(9*time.Hour, "Run the tests in four shards", "The suite takes twenty minutes. Split it.", "Split by recorded duration and not by file name, so that the four shards end together."),
		sample(3*day, "Renew the signing certificate", "When does the signing certificate expire?", "In nineteen days. The renewal job exists, but its schedule is switched off."),
	}
}

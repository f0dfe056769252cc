package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/node"
)

// loadNode is another machine. Each stay is a new Supervisor and a new Codex.
type loadNode struct {
	home    *codextest.Home
	threads []codextest.Thread
	options node.Options
	hostID  string
}

// newNode makes a node. All but the first run turns.
func (l *load) newNode(ctx context.Context, scratch, name string) (*loadNode, error) {
	client, err := l.host.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	n := &loadNode{
		threads: codextest.Varied(l.seed+1+uint64(len(l.nodes)), 20),
		options: node.Options{URL: l.host.URL, Name: name, StateDir: filepath.Join(scratch, name, "state"), AllowResume: len(l.nodes) > 0},
	}
	if n.options.Token, err = client.NodeToken(ctx); err != nil {
		return nil, err
	}
	n.home, err = l.streamingHome(ctx, filepath.Join(scratch, name), n.threads)
	return n, err
}

// stay serves until running ends.
func (n *loadNode) stay(running context.Context) error {
	sup, err := codexsup.Open(context.WithoutCancel(running), embedding(n.home, n.options.StateDir))
	if err != nil {
		return err
	}
	if err = node.Run(running, sup, n.options); running.Err() != nil {
		err = nil
	}
	return errors.Join(err, sup.Close())
}

func (l *load) comeAndGo(running context.Context, n *loadNode) error {
	for more := true; more; more = l.rest(running, l.period()/8) {
		staying, leave := context.WithTimeout(running, l.about(l.period()))
		err := n.stay(staying)
		if leave(); err != nil {
			return err
		}
		l.count("Times a node came and went")
	}
	return nil
}

// withNodes does the work while every node is approved and connected.
func (l *load) withNodes(ctx context.Context, work func() error) error {
	client, err := l.host.dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	staying, leave := context.WithCancel(ctx)
	all := []func() error{func() error {
		defer leave()
		for _, n := range l.nodes {
			err := until(ctx, 100*time.Millisecond, func(ctx context.Context) error {
				approval, err := client.ApproveNode(ctx, n.options.Name)
				n.hostID = codexsup.NodeHostPrefix + approval.Node.NodeID
				return expect(err, approval.Node.Connected && approval.Node.PendingRequestID == "", "%s does not connect", n.options.Name)
			})
			if err != nil {
				return err
			}
		}
		return work()
	}}
	for _, n := range l.nodes {
		all = append(all, func() error { return n.stay(staying) })
	}
	return together(all)
}

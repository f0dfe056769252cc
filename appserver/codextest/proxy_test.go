package codextest_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

const rename = "thread/name/set"

func TestEachFaultGivesItsOutcome(t *testing.T) {
	home := codextest.NewHome(t)
	thread := home.Add(codextest.Thread{})
	witness := home.Dial(t)
	for _, test := range []struct {
		fault   codextest.Fault
		outcome appserver.Outcome
		applied bool
	}{
		{codextest.Pass, appserver.Accepted, true},
		{codextest.DropRequest, appserver.Uncertain, false},
		{codextest.DropReply, appserver.Uncertain, true},
		{codextest.CutBeforeRequest, appserver.Uncertain, false},
		{codextest.CutBeforeReply, appserver.Uncertain, true},
		{codextest.KillBeforeRequest, appserver.Uncertain, false},
		{codextest.KillBeforeReply, appserver.Uncertain, true},
		{codextest.Overload, appserver.Accepted, true},
		{codextest.Refuse, appserver.Refused, false},
	} {
		t.Run(test.fault.String(), func(t *testing.T) {
			proxy := home.NewProxy(t)
			conn := codextest.Dial(t, proxy.Options())
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			rule := codextest.Rule{Method: rename, Fault: test.fault}
			if test.fault == codextest.DropRequest {
				rule.Before = func(codextest.Call) { giveUp() }
			}
			if test.fault == codextest.DropReply {
				rule.BeforeReply = func(codextest.Call) { giveUp() }
			}
			proxy.Add(rule)

			err := conn.RenameThread(ctx, nil, thread.ID, t.Name())
			if got := appserver.OutcomeOf(err); got != test.outcome {
				t.Errorf("outcome = %s (%v), want %s", got, err, test.outcome)
			}
			if name := must(witness.ReadThread(t.Context(), thread.ID)).Name; (name == t.Name()) != test.applied {
				t.Errorf("the thread is named %q; applied should be %t", name, test.applied)
			}
			if call := proxy.Calls(rename)[0]; call.Fault != test.fault || call.ThreadID != thread.ID || call.Conn != 1 {
				t.Errorf("recorded %+v", call)
			}
			_ = conn.Close()
			if made, open := proxy.Connections(); made != 1 || open != 0 {
				t.Errorf("%d of %d connections are open, want 0 of 1", open, made)
			}
		})
	}
}

func TestRulesCountAcrossConnections(t *testing.T) {
	home := codextest.NewHome(t)
	thread := home.Add(codextest.Thread{})
	proxy := home.NewProxy(t)
	conns := []*appserver.Conn{codextest.Dial(t, proxy.Options()), codextest.Dial(t, proxy.Options())}
	proxy.Add(codextest.Rule{Method: "thread/read", Nth: 2, Times: 2, Fault: codextest.Refuse, Message: "thread not loaded: x"})
	var refused []bool
	for i := range 4 {
		_, err := conns[i%2].ReadThread(t.Context(), thread.ID)
		refused = append(refused, errors.Is(err, appserver.ErrNoThread))
		if conn := proxy.Calls("thread/read")[i].Conn; conn != i%2+1 {
			t.Errorf("call %d is recorded on connection %d", i, conn)
		}
	}
	if !slices.Equal(refused, []bool{false, true, true, false}) {
		t.Errorf("refused = %v", refused)
	}
}

func TestABlockedCallHoldsUpNoOther(t *testing.T) {
	home := codextest.NewHome(t)
	thread := home.Add(codextest.Thread{Name: "real"})
	proxy := home.NewProxy(t)
	conn := codextest.Dial(t, proxy.Options())
	release := make(chan struct{})
	blocked := proxy.Add(codextest.Rule{
		Method: "thread/read",
		Before: func(codextest.Call) { <-release },
		Rewrite: func(jsonx.Raw) jsonx.Raw {
			return jsonx.Raw(`{"thread":{"id":"` + thread.ID + `","name":"rewritten"}}`)
		},
	})
	first := make(chan string)
	go func() { first <- must(conn.ReadThread(t.Context(), thread.ID)).Name }()
	<-blocked
	second := must(conn.ReadThread(t.Context(), thread.ID)).Name
	close(release)
	if first := <-first; first != "rewritten" || second != "real" {
		t.Errorf("the reads gave %q and %q", first, second)
	}
}

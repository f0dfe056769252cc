package gateway

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Who may make a call, by the scopes that they hold. It is written out, and not
// worked out as the product does.
const (
	readers  = " read write write+pairing admin "
	writers  = " write write+pairing admin "
	pairers  = " pairing write+pairing admin "
	granters = " write+pairing admin "
	admins   = " admin "
	nodes    = " node "
	nobody   = ""
)

type scopeCase struct{ method, params, who string }

var moreScopeCases []scopeCase

// mayCall lets a feature's own test file say who may call its method. In
// params, $THREAD and $CHAT stand for the members that name one of each.
func mayCall(method, params, who string) bool {
	moreScopeCases = append(moreScopeCases, scopeCase{method, params, who})
	return true
}

func TestEveryMethodAgainstEveryScope(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	expect.Must(expect.Must(f.sup.Send(f.ctx, key, codexsup.Input{Text: "hi", IdempotencyKey: "k"}))(t).Wait(f.ctx))(t)
	thread := `"threadId":"` + f.home.Add(codextest.Thread{}).ID + `"`
	chat := `"sessionKey":"` + key + `"`
	located, turn, session := `"catalogId":"codex",`+thread, chat+`,"turnId":"k"`, `"key":"`+key+`"`
	cases := []scopeCase{
		{"health", "", readers},
		{"sessions.catalog.list", "", writers},
		{"sessions.catalog.read", located, writers},
		{"sessions.catalog.continue", located, writers},
		{"sessions.catalog.continue", located + `,"hostId":"node:far"`, admins},
		{"sessions.catalog.archive", located, writers},
		{"chat.send", chat + `,"message":"hi","idempotencyKey":"k"`, writers},
		{"chat.history", chat, readers},
		{"chat.abort", chat, writers},
		{"sessions.list", "", readers},
		{"sessions.patch", session + `,"label":"l"`, writers},
		{"sessions.reset", session, admins},
		{"sessions.delete", session, admins},
		{"node.list", "", readers},
		{"node.describe", `"nodeId":"far"`, readers},
		{"node.invoke", `"nodeId":"far","command":"` + nodecmd.ThreadsList + `"`, writers},
		{"node.invoke", `"nodeId":"far","command":"` + nodecmd.Resume + `"`, nobody},
		{"device.pair.list", "", pairers},
		{"device.pair.approve", `"requestId":"r"`, pairers},
		{"device.pair.reject", `"requestId":"r"`, pairers},
		{"device.pair.remove", `"deviceId":"far"`, pairers},
		{"node.pair.list", "", pairers},
		{"node.pair.approve", `"requestId":"r"`, granters},
		{"node.pair.reject", `"requestId":"r"`, pairers},
		{"node.pair.remove", `"nodeId":"far"`, pairers},
		{"node.invoke.result", "", nodes},
		{"node.invoke.progress", "", nodes},
		{"node.event", "", nodes},
		{"codexsup.list", "", writers},
		{"codexsup.watch", "", writers},
		{"codexsup.transcript", thread, writers},
		{"codexsup.follow", `"threadId":"bad"`, writers},
		{"codexsup.continue", thread, writers},
		{"codexsup.continue", thread + `,"hostId":"node:far"`, admins},
		{"codexsup.archive", thread + `,"dryRun":true`, writers},
		{"codexsup.diagnose", `"threadId":"bad"`, admins},
		{"codexsup.chats", "", readers},
		{"codexsup.history", chat, readers},
		{"codexsup.fork", chat + `,"beforeId":"m999"`, writers},
		{"codexsup.release", `"sessionKey":"none"`, writers},
		{"codexsup.abandon", chat, writers},
		{"codexsup.newChat", `"name":"plain"`, writers},
		{"codexsup.patch", chat + `,"title":"t"`, writers},
		{"codexsup.reset", chat, admins},
		{"codexsup.delete", chat, admins},
		{"codexsup.tool", `"name":"codex_endpoint_probe","optIn":{}`, admins},
		{"codexsup.send", chat + `,"text":"hi","idempotencyKey":"k"`, writers},
		{"codexsup.ask", chat + `,"text":""`, writers},
		{"codexsup.attach", turn, readers},
		{"codexsup.turn.wait", turn, readers},
		{"codexsup.turn.requests", turn, readers},
		{"codexsup.turn.answer", turn + `,"requestId":"r","decision":"accept"`, writers},
		{"codexsup.turn.interrupt", turn, writers},
		{"codexsup.stream.next", `"streamId":"s"`, readers},
		{"codexsup.stream.close", `"streamId":"s"`, readers},
		{"codexsup.nodes.list", "", pairers},
		{"codexsup.nodes.approve", `"nodeId":"far"`, granters},
		{"codexsup.nodes.revoke", `"nodeId":"far"`, pairers},
		{"codexsup.nodes.token", "", pairers},
	}
	for _, c := range moreScopeCases {
		c.params = strings.NewReplacer("$THREAD", thread, "$CHAT", chat).Replace(c.params)
		cases = append(cases, c)
	}
	untested := maps.Clone(methods)
	for _, c := range cases {
		delete(untested, c.method)
	}
	expect.Same(t, "the methods with no case", slices.Collect(maps.Keys(untested)), nil)

	// A transport gives the result, or our code for the failure.
	type transport func(method, params string) (result, code string)
	overFrames := func(r *rawConn) transport {
		return func(method, params string) (string, string) {
			result, err := r.try(method, params)
			if err != nil {
				return "", f.refusal(err).Details.Codexsup.Code
			}
			return result, ""
		}
	}
	check := func(holder, name string, call transport) {
		for _, c := range cases {
			result, code := call(c.method, "{"+c.params+"}")
			if strings.Contains(result, "streamId") {
				stream := decode[streamRef](t, result).StreamID
				if result, code = call("codexsup.stream.next", `{"streamId":"`+stream+`"}`); code == "" && strings.Contains(result, `"code":"forbidden"`) {
					code = "forbidden"
				}
			}
			if allowed, want := code != "forbidden", strings.Contains(c.who, " "+holder+" "); allowed != want {
				t.Errorf("%s %s, %s {%s}: allowed is %v, want %v (%s)", holder, name, c.method, c.params, allowed, want, code)
			}
		}
	}
	check("none", "asked of the owner's token", overFrames(f.operator()))
	check("node", "by role", overFrames(f.pair(f.nodeOptions("box"))))
	for _, holder := range []string{"read", "write", "pairing", "write+pairing", "admin"} {
		var scopes []codexsup.Scope
		for name := range strings.SplitSeq(holder, "+") {
			scopes = append(scopes, codexsup.Scope("operator."+name))
		}
		token := expect.Must(f.g.IssueToken(scopes[0], scopes[1:]...))(t)
		check(holder, "asked of the owner's token", overFrames(f.operator(scopes...)))
		check(holder, "capped by the token", overFrames(expect.Must(f.dialRaw(wire.DialOptions{Token: token, Scopes: scopeNames(allScopes)}))(t)))
		check(holder, "over HTTP", func(method, params string) (string, string) {
			reply := f.rpc(token, method, params)
			if reply.Error != nil {
				return "", reply.Error.Data.Code
			}
			return string(reply.Result), ""
		})
	}
	expect.Same(t, "the model's requests", f.home.Model.Count(), 1)
}

func TestMissingScopeHasOpenClawsShape(t *testing.T) {
	f := newFixture(t)
	refusal := f.refusal(expect.ErrOf(f.operator(codexsup.ScopeRead).try("sessions.catalog.list", "{}")))
	sameJSON(t, "the refusal", refusal, wire.Error{Code: "FORBIDDEN", Message: "missing scope: operator.write", Details: wire.Details{
		Code: "MISSING_SCOPE", MissingScope: "operator.write", RequiredScopes: []string{"operator.write"}, Codexsup: &wire.Cause{Code: "forbidden"},
	}})
}

package config_test

import (
	"testing"

	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestASettingThatWouldBeLostIsAMistake(t *testing.T) {
	const entry = `{config: {sessionCatalog: {enabled: false}}}`
	for _, c := range [][2]string{
		{`{Plugins: {entries: {codex: ` + entry + `}}}`, `Plugins: unknown key; did you mean "plugins"?`},
		{`{plugins: {}, plugin: {entries: {codex: ` + entry + `}}}`, `plugin: unknown key; did you mean "plugins"?`},
		{`{plugins: {Entries: {codex: ` + entry + `}}}`, `plugins.Entries: unknown key; did you mean "entries"?`},
		{`{plugins: {entires: {codex: ` + entry + `}}}`, `did you mean "entries"?`},
		{`{"plugins.entries.codex.config.sessionCatalog.enabled": false}`, `a dot does not lead into an object; write plugins: {`},
		{`{plugins: {entries: {"codex.enabled": false}}}`, `a dot does not lead into an object`},
		{"{plugins: {entries: {codex: " + entry + "}},\nplugins: {}}", `:1: plugins: the same key on line 2 replaces this`},
		{"{$include: [], plugins: {entries: {codex: " + entry + "}},\nplugins: {}}", `:1: plugins: the same key on line 2 replaces this`},
		{plugin("supervision: {enabled: false},\nsupervision: {}"), `supervision: the same key on line 3 replaces this`},
		{`{plugins: {codex: ` + entry + `}}`, `plugins.codex: this belongs at plugins.entries.codex`},
		{`{entries: {codex: ` + entry + `}}`, `entries: this belongs at plugins.entries`},
		{`{plugins: {Deny: ["codex"]}}`, `did you mean "deny"?`},
		{`{Gateway: {nodes: {commands: {deny: ["x"]}}}}`, `did you mean "gateway"?`},
		{`{gateway: {nodes: {deny: ["x"]}}}`, `this belongs at gateway.nodes.commands.deny`},
		{`{gateway: {auth: {Token: {source: "env", id: "X"}}}}`, `did you mean "token"?`},
		{`{gateway: {token: "x"}}`, `this belongs at gateway.auth.token`},
		{`{gateway: {TLS: {enabled: true}}}`, `did you mean "tls"?`},
		{`{agents: {default: {sandbox: {mode: "all"}}}}`, `did you mean "defaults"?`},
		{`{agents: {sandbox: {mode: "all"}}}`, `this belongs at agents.defaults.sandbox`},
		{`{agents: {entries: {a: {sandbox: {mode: "all"}}, a: {}}}}`, `agents.entries.a: the same key`},
		{`{agents: {list: [{id: "a", sandBox: {mode: "all"}}]}}`, `did you mean "sandbox"?`},
		{`{sessions: {maintenance: {maxEntries: 5}}}`, `did you mean "session"?`},
		{plugin(`appServer: {networkProxy: {enabled: true}}`), `networkProxy.enabled: these network rules are not applied`},
		{plugin(`supervision: {enabled: true}, codexDynamicToolsExclude: ["codex_*"]`), `agents would get that tool`},
	} {
		_, err := config.Load(file(t, c[0]))
		if err == nil {
			t.Errorf("%s was taken", c[0])
			continue
		}
		expect.Contains(t, mistake(t, err).Error(), c[1])
	}
}

func TestOtherProgramsKeysAreNoStrays(t *testing.T) {
	for _, text := range []string{
		`{agent: {workspace: "/w"}, sessions: {dir: "x"}, "a.b": 1, channels: {a: 1}, channels: {b: 2}}`,
		`{plugins: {entries: {codex: {}, codex2: {enabled: false}, other: {config: {sessionCatalog: {enabled: false}}}}}}`,
		`{plugins: {load: {}}, plugins: {slots: {}}, tools: {deny: ["*"], exec: {mode: "full"}}}`,
	} {
		same(t, load(t, file(t, text)), config.Config{})
	}
}

func TestEachVariableOfASecretIsKeptFromCodex(t *testing.T) {
	for _, name := range []string{"A", "B", "C", "D", "E", "F", "PLAIN"} {
		t.Setenv(name, "value")
	}
	c := load(t, file(t, `{gateway: {auth: {token: "${A}-${HOME}-$${NOT}", password: "$B"}}, plugins: {entries: {codex: {config: {
		appServer: {args: ["${PLAIN}"], authToken: {source: "env", id: "C"}, headers: {X: "Bearer ${D}"}},
		supervision: {endpoints: [{transport: "websocket", url: "ws://h?token=${E}"}, {transport: "websocket", url: "ws://${F}"}]},
	}}}}}`))
	same(t, c.Settings.AppServer.ClearEnv, []string{"C", "D", "E", "A", "B"})
}

package config_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestAnOpenClawFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	home, path := t.TempDir(), file(t, "")
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("FROM_ENV", "env")
	write(t, beside(path, "secrets.json"), `{"gateway/tokens": ["old", "s3cret"]}`)
	want := config.Config{
		Settings: codexsup.Settings{
			CatalogDisabled: true, Supervision: codexsup.On, AllowRawTranscripts: true, AllowWriteControls: true,
			AppServer: codexsup.AppServer{
				Transport: "stdio", HomeScope: codexsup.UserHome, Command: beside(path, "bin/codex"), ClearEnv: []string{"A", "FROM_ENV"},
				Args:      []string{"app-server", "-c", "a=b c", `C:\x`, "file", "env", "${FROM_ENV}", "${lower}"},
				AuthToken: "env", Headers: map[string]string{"Authorization": "Bearer env", "X-Key": "env"},
				RequestTimeout: 1500 * time.Millisecond, ApprovalPolicy: "on-request", Sandbox: "read-only", Reviewer: "user",
			},
			Homes: []codexsup.Home{{Path: filepath.Join(home, "other")}, {Path: beside(path, "../third"), Label: "Third"}},
			Endpoints: []codexsup.Endpoint{
				{ID: "endpoint-1", Command: "codex", Args: []string{"app-server", ""}, Cwd: home},
				{ID: "a-b", Label: "Socket", URL: "unix://", AuthTokenEnv: "T"},
			},
			Agents: []string{"home", "work"}, Sandboxed: []string{"main", "work"},
			Retention: codexsup.Retention{MaxAge: 36 * time.Hour, MaxChats: 500, MaxBytes: 3 << 29},
		},
		Gateway: config.Gateway{
			Port: 18789, Bind: "0.0.0.0", Token: "s3cret", AllowedOrigins: []string{"https://ops.example"},
			TLS: config.TLS{Enabled: true, CertFile: beside(path, "tls/cert.pem"), KeyFile: filepath.Join(home, "key.pem")},
		},
		NodeCommands: config.NodeCommands{Allow: []string{"codex.cli.session.resume"}, Deny: []string{"a", "b"}},
	}
	text := read(t, "testdata/openclaw.json")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	expect.OK(t, err)
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n"), utf16} {
		write(t, path, saved)
		same(t, load(t, path), want)
	}
}

func TestNoFileIsNeededUnlessOneIsNamed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	path, err := config.Find("", dir)
	expect.OK(t, err)
	same(t, path, filepath.Join(dir, "config.json5"))
	same(t, load(t, path), config.Config{})
	if _, err := config.Find(path, dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for a named file that is missing", err)
	}
	write(t, path, on)
	found, err := config.Find(path, "elsewhere")
	same(t, []any{found, err}, []any{path, nil})
}

func TestWhatCannotBeReadIsNotTheDefaults(t *testing.T) {
	huge := file(t, "{}"+strings.Repeat(" ", 2<<20))
	paths := map[string]string{huge: "limit of 2 MiB", t.TempDir(): "not a regular file"}
	if link := beside(huge, "link"); os.Symlink("nowhere", link) == nil {
		paths[link] = "cannot read"
	}
	for path, want := range paths {
		_, err := config.Load(path)
		expect.Contains(t, fmt.Sprint(err), want)
	}
}

func TestAMistakeNamesItsFileLineAndKey(t *testing.T) {
	const in = ":2: plugins.entries.codex.config."
	for _, c := range [][2]string{
		{plugin(`supervision: {enabeld: false}`), in + `supervision.enabeld: unknown key; did you mean "enabled"?`},
		{plugin(`sessionCatalog: {off: true}`), in + `sessionCatalog.off: unknown key; the keys here are enabled, homes`},
		{plugin(`Supervision: {}`), in + `Supervision: unknown key; did you mean "supervision"?`},
		{plugin(`supervision: false`), in + `supervision: expected an object, but found false`},
		{plugin(`supervision: {enabled: "false"}`), in + `supervision.enabled: expected true or false, but found a string`},
		{plugin(`supervision: {"\x1b[2J": 1}`), in + `supervision."\x1b[2J": unknown key`},
		{plugin(`appServer: {transport: "websocket", url: "ws://h", homeScope: "user"}`), in + `appServer.homeScope: `},
		{plugin(`appServer: {transport: "websocket"}`), in + `appServer.url: `},
		{plugin(`appServer: {transport: "unix", authToken: "${UNSET_ONE}"}`), in + `appServer.authToken: the variable UNSET_ONE is not set`},
		{plugin(`appServer: {transport: "unix", authToken: {source: "exec", id: "x"}}`), in + `appServer.authToken: a secret from "exec"`},
		{plugin(`appServer: {requestTimeoutMs: NaN}`), in + `appServer.requestTimeoutMs: expected a whole number`},
		{plugin(`appServer: {mode: "safe"}`), in + `appServer.mode: "safe" is none of yolo, guardian`},
		{plugin(`sessionCatalog: {homes: [{label: "x"}]}`), in + `sessionCatalog.homes[0].path: this key needs a value`},
		{plugin(`sessionCatalog: {homes: ["C:\temp"]}`), in + `sessionCatalog.homes[0]: the path "C:\temp" holds a control character`},
		{plugin(`supervision: {endpoints: [{id: "a b"}, {label: "a-b"}]}`), in + `supervision.endpoints[1]: two endpoints have the id "a-b"`},
		{plugin(`supervision: {endpoints: [{url: "ws://h"}]}`), in + `supervision.endpoints[0].url: an endpoint with a URL needs transport`},
		{plugin(`supervision: {endpoints: [{transport: "websocket", url: "h"}]}`), in + `supervision.endpoints[0].url: expected a ws://`},
		{plugin(`a: 1 b: 2`), `:2: expected ',' or '}', but found 'b' (column 6)`},
		{"{\nsupervision: {enabled: false}}", `:2: supervision: this belongs in plugins.entries.codex.config`},
		{`{plugins: {entries: {codex: {enable: false}}}}`, `:1: plugins.entries.codex.enable: unknown key; did you mean "enabled"?`},
		{`{plugins: {entries: {codex: {}, Codex: {}}}}`, `:1: plugins.entries.Codex: this is the same plugin`},
		{`{plugins: {deny: "codex"}}`, `:1: plugins.deny: expected a list`},
		{`{agents: {list: [{id: "../x"}]}}`, `:1: agents: `},
		{`{gateway: {port: 70000}}`, `:1: gateway.port: `},
		{`{gateway: {bind: "everywhere"}}`, `:1: gateway.bind: `},
		{`{gateway: {tls: {enabled: true, certPath: "c"}}}`, `:1: gateway.tls.keyPath: this key needs a value`},
		{`{session: {maintenance: {pruneAfter: "3 weeks"}}}`, `:1: session.maintenance.pruneAfter: expected an age`},
		{`{notify: {command: "say done"}}`, `:1: notify.command: no shell is used`},
		{`{notify: {command: ["say"], on: ["done"]}}`, `:1: notify.on[0]: "done" is none of`},
		{plugin(`appServer: {approvalsReviewer: "me"}`), in + `appServer.approvalsReviewer: `},
		{`[]`, `:1: expected an object, but found a list`},
		{"\n", `:1: the file is empty`},
	} {
		path := file(t, c[0])
		_, err := config.Load(path)
		expect.Contains(t, mistake(t, err).Error(), path+c[1])
	}
}

func TestADisabledPluginTurnsEverythingOff(t *testing.T) {
	const entry = `config: {supervision: {enabled: true}}}}`
	for key, text := range map[string]string{
		"plugins.enabled":               `{plugins: {enabled: false, entries: {codex: {` + entry + `}}`,
		"plugins.entries.codex.enabled": `{plugins: {entries: {codex: {enabled: false, ` + entry + `}}`,
		"plugins.deny":                  `{plugins: {allow: ["codex"], deny: ["CODEX"], entries: {codex: {` + entry + `}}`,
		"plugins.allow":                 `{plugins: {allow: ["openai"], entries: {codex: {` + entry + `}}`,
	} {
		c := load(t, file(t, text))
		same(t, c.Settings, codexsup.Settings{Supervision: codexsup.Off})
		same(t, c.OffBy, key)
	}
	same(t, load(t, file(t, `{plugins: {allow: []}}`)), config.Config{})
	same(t, load(t, file(t, off)).Settings, codexsup.Settings{Supervision: codexsup.Off})
}

func TestSettings(t *testing.T) {
	for text, want := range map[string]codexsup.Settings{
		`{agents: {defaults: {sandbox: {mode: "all"}}}}`:                      {Sandboxed: []string{"*"}},
		`{agents: {list: [{id: "a", sandbox: {mode: "all"}}, {id: "main"}]}}`: {Agents: []string{"a"}, Sandboxed: []string{"a"}},
		`{session: {maintenance: {pruneAfter: 2, maxDiskBytes: false}}}`:      {Retention: codexsup.Retention{MaxAge: 48 * time.Hour}},
		`{daemon: {enabled: false}}`:                                          {DaemonDisabled: true},
		`{session: {maintenance: {mode: "warn", maxEntries: 1}}}`:             {},
		plugin(`appServer: {mode: "yolo", approvalPolicy: "on-failure"}`): {
			AppServer: codexsup.AppServer{ApprovalPolicy: "on-request", Sandbox: "danger-full-access"},
		},
	} {
		same(t, load(t, file(t, text)).Settings, want)
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		plugin(`appServer: {command: "${UNSET_ONE}"}`):          "UNSET_ONE is not set",
		`{plugins: {allow: ["openai"]}}`:                        "supervision is off; the catalog stays on",
		plugin(`appServer: {url: "ws://h"}`):                    "the stdio transport uses no URL",
		plugin("supervision: {enabled: false,\nenabled: true}"): "replaces the same key on line 2",
		`{plugins: {entries: {codx: {}}}}`:                      `did you mean "codex"?`,
		`{tools: {exec: {mode: "deny"}}}`:                       "this limit is not applied here",
		`{gateway: {bind: "tailnet"}}`:                          "loopback is used",
	} {
		expect.Contains(t, strings.Join(load(t, file(t, text)).Warnings, "\n"), want)
	}
}

func TestAVariablesNameNeverServesAsTheToken(t *testing.T) {
	for _, token := range []string{`"${UNSET_ONE}"`, `"$UNSET_ONE"`, `"x${UNSET_ONE}"`, `{source: "env", id: "UNSET_ONE"}`} {
		c := load(t, file(t, `{gateway: {auth: {token: `+token+`}}}`))
		same(t, c.Gateway.Token, "")
		expect.Contains(t, strings.Join(c.Warnings, "\n"), "UNSET_ONE is not set")
	}
}

func TestATokenInAFileOfItsOwn(t *testing.T) {
	path := file(t, `{secrets: {defaults: {file: "t"}, providers: {t: {source: "file", path: "token", mode: "singleValue"}}},
		gateway: {auth: {token: {source: "file", id: "value"}}}}`)
	write(t, beside(path, "token"), "\ufeffs3cret\r\n")
	same(t, load(t, path).Gateway.Token, "s3cret")
}

func TestServerVariablesFillWhatTheFileLeavesOut(t *testing.T) {
	for name, value := range map[string]string{"BIN": "other", "ARGS": "app-server -c 'a b'", "MODE": "yolo", "APPROVAL_POLICY": "on-request", "SANDBOX": "workspace-write"} {
		t.Setenv("OPENCLAW_CODEX_APP_SERVER_"+name, value)
	}
	path := file(t, plugin(`appServer: {sandbox: "read-only"}`))
	same(t, load(t, path).Settings.AppServer, codexsup.AppServer{
		Command: "other", Args: []string{"app-server", "-c", "a b"}, ApprovalPolicy: "on-request", Sandbox: "read-only",
	})
	t.Setenv("CODEX_BIN", "ours")
	same(t, load(t, path).Settings.AppServer.Command, "")
	t.Setenv("OPENCLAW_CODEX_APP_SERVER_MODE", "x")
	_, err := config.Load(path)
	same(t, mistake(t, err).Error(), `OPENCLAW_CODEX_APP_SERVER_MODE: "x" is none of yolo, guardian`)
}

func TestTheEndpointsVariableYieldsToTheFile(t *testing.T) {
	const name = "OPENCLAW_CODEX_SUPERVISOR_ENDPOINTS"
	empty, configured := file(t, "{}"), file(t, plugin(`supervision: {endpoints: [{id: "file"}]}`))
	for value, want := range map[string][]codexsup.Endpoint{
		"proxy, junk, ws://h?a=b, my box=unix:///s,": {
			{ID: "local", Label: "local Codex app-server"}, {ID: "endpoint-3", URL: "ws://h?a=b"}, {ID: "my-box", URL: "unix:///s"},
		},
		`[{"id": "a", "transport": "websocket", "url": "wss://h"}]`: {{ID: "a", URL: "wss://h"}},
	} {
		t.Setenv(name, value)
		same(t, load(t, empty).Settings.Endpoints, want)
		same(t, load(t, configured).Settings.Endpoints, []codexsup.Endpoint{{ID: "file"}})
	}
	for _, value := range []string{"local,stdio", "[{"} {
		t.Setenv(name, value)
		_, err := config.Load(empty)
		same(t, mistake(t, err).Key, name)
	}
}

func TestOnlyWithLegacyPolicyReadsThePolicyVariables(t *testing.T) {
	t.Setenv("OPENCLAW_CODEX_SUPERVISOR_ALLOW_RAW_TRANSCRIPTS", "1")
	t.Setenv("OPENCLAW_CODEX_SUPERVISOR_ALLOW_WRITE_CONTROLS", "true")
	settings := load(t, file(t, "{}")).Settings
	same(t, settings, codexsup.Settings{})
	same(t, config.WithLegacyPolicy(settings), codexsup.Settings{AllowRawTranscripts: true})
	t.Setenv("OPENCLAW_CODEX_SUPERVISOR_ALLOW_WRITE_CONTROLS", "1")
	same(t, config.WithLegacyPolicy(settings).AllowWriteControls, true)
}

func TestNotify(t *testing.T) {
	path := file(t, `{notify: {command: ["./tell", " a; b "]}}`)
	same(t, load(t, path).Notify, config.Notify{Command: []string{beside(path, "tell"), " a; b "}, On: []string{"waiting", "failed", "finished"}})
}

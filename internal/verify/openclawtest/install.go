package openclawtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Variable names the folder in which
// `npm install --ignore-scripts openclaw@V @openclaw/codex@V` was run.
const Variable = "CODEXSUP_TEST_OPENCLAW"

// OpenClaw is an installation with its Codex plugin, whose state is in one
// scratch folder. It runs one Gateway or node at a time.
type OpenClaw struct {
	Version string
	// Codex is the native binary that came with the plugin. OpenClaw's later
	// turns fail on a newer one.
	Codex string

	node, entry, dir, token string
}

// Install sets OpenClaw up in dir from the npm folder prefix and npm's cache.
// It needs a node on PATH that OpenClaw accepts. The caller removes dir.
func Install(ctx context.Context, prefix, dir string) (*OpenClaw, error) {
	if err := requireIsolation(); err != nil {
		return nil, err
	}
	modules, err := filepath.Abs(filepath.Join(prefix, "node_modules"))
	if err != nil {
		return nil, err
	}
	// The plugin may be older than OpenClaw itself.
	version, err := packageVersion(filepath.Join(modules, "openclaw"))
	plugin, pluginErr := packageVersion(filepath.Join(modules, "@openclaw", "codex"))
	if err := cmp.Or(err, pluginErr); err != nil {
		return nil, fmt.Errorf("%s holds no OpenClaw (%w); run `npm install --ignore-scripts openclaw @openclaw/codex` there", prefix, err)
	}
	o := &OpenClaw{Version: version, entry: filepath.Join(modules, "openclaw", "openclaw.mjs"), dir: dir, token: rand.Text()}
	if o.node, err = exec.LookPath("node"); err != nil {
		return nil, err
	}
	if o.Codex, _, err = (appserver.Options{Command: filepath.Join(modules, ".bin", "codex")}).Executable(); err != nil {
		return nil, err
	}
	cache, err := exec.CommandContext(ctx, "npm", "config", "get", "cache").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot find npm's cache: %w", err)
	}
	registry, err := exec.CommandContext(ctx, "npm", "config", "get", "registry").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot tell under which registry npm has cached the plugin: %w", err)
	}
	for _, name := range []string{"home", "state", "codex"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o700); err != nil {
			return nil, err
		}
	}
	// Loaded from a path instead, the plugin is untrusted and lists nothing.
	cmd := o.command(filepath.Join(dir, "codex"), "plugins", "install", "@openclaw/codex@"+plugin)
	cmd.Env = append(cmd.Env, "npm_config_offline=true",
		"npm_config_cache="+strings.TrimSpace(string(cache)), "npm_config_registry="+strings.TrimSpace(string(registry)))
	if _, err := o.finish(ctx, cmd); err != nil {
		return nil, err
	}
	return o, o.configure(0)
}

func packageVersion(dir string) (string, error) {
	var manifest struct {
		Version string `json:"version"`
	}
	data, err := os.ReadFile(filepath.Join(dir, "package.json"))
	if err == nil {
		err = jsonx.Unmarshal(data, &manifest)
	}
	return manifest.Version, err
}

// command gets none of this program's environment but its PATH.
func (o *OpenClaw) command(codexHome string, args ...string) *exec.Cmd {
	if resolved, err := filepath.EvalSymlinks(codexHome); err == nil {
		codexHome = resolved // OpenClaw's later turns fail behind a link
	}
	cmd := exec.Command(o.node, append([]string{o.entry}, args...)...)
	cmd.Dir = o.dir
	cmd.Env = []string{
		"PATH=" + filepath.Dir(o.Codex) + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"HOME=" + filepath.Join(o.dir, "home"),
		"OPENCLAW_STATE_DIR=" + filepath.Join(o.dir, "state"), "CODEX_HOME=" + codexHome, "NO_COLOR=1",
		"NODE_COMPILE_CACHE=" + filepath.Join(o.dir, "compiled"),
	}
	return cmd
}

// config turns off all that would use the network or the processor unasked.
const config = `{
  meta: {lastTouchedVersion: %[1]q, migrations: {modelPolicyAllowlist: true, utilityModelSeparation: true}},
  gateway: {
    mode: "local", bind: "loopback", port: %[2]d, auth: {mode: "token", token: %[3]q}, controlUi: {enabled: false},
    nodes: {commands: {allow: ["codex.cli.session.resume"]}},
  },
  update: {checkOnStart: false},
  discovery: {mdns: {mode: "off"}},
  models: {catalogRefresh: {enabled: false}},
  tools: {web: {search: {enabled: false}}},
  logging: {file: %[4]q},
  agents: {defaults: {workspace: %[5]q, heartbeat: {every: "0m"}}},
  plugins: {
    allow: ["codex", "openai"],
    slots: {memory: "none"},
    entries: {codex: {enabled: true, config: {
      sessionCatalog: {enabled: true}, supervision: {enabled: true}, appServer: {command: %[6]q},
    }}},
  },
}
`

func (o *OpenClaw) configure(port int) error {
	const unusedPort = 1 // so that a command without --url finds no Gateway
	text := fmt.Appendf(nil, config, o.Version, max(port, unusedPort), o.token, filepath.Join(o.dir, "openclaw.log"), filepath.Join(o.dir, "workspace"), o.Codex)
	return os.WriteFile(filepath.Join(o.dir, "state", "openclaw.json"), text, 0o600)
}

package appserver

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// hostSecrets would let any command that a model runs act as the operator.
var hostSecrets = []string{"CODEXSUP_TOKEN", "OPENCLAW_GATEWAY_TOKEN", "OPENCLAW_GATEWAY_PASSWORD"}

// Executable returns the Codex program to run and its whole environment. For
// an npm install that is the native binary, not the Node script in front of it.
func (o Options) Executable() (path string, env []string, err error) {
	command := cmp.Or(o.Command, os.Getenv("CODEX_BIN"), "codex")
	if path, err = exec.LookPath(command); err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", nil, fmt.Errorf("%w (%w); install it with `npm install -g @openai/codex`, or set CODEX_BIN to its path", ErrNotInstalled, err)
	}
	env = o.environment()
	if root := npmPackage(path); root != "" {
		if native := nativeBinary(root); native != "" {
			return native, managedEnvironment(env, root), nil
		}
	}
	return path, env, nil
}

func (o Options) environment() []string {
	env := without(slices.Concat(os.Environ(), o.Env), slices.Concat(o.ClearEnv, hostSecrets)...)
	if o.Home == "" {
		return env
	}
	// A relative home must not follow the child into Dir.
	home, _ := filepath.Abs(o.Home)
	return append(without(env, "CODEX_HOME"), "CODEX_HOME="+cmp.Or(home, o.Home))
}

// codexHome is the home that a child would use.
func (o Options) codexHome() string {
	env := o.environment()
	userHome, _ := os.UserHomeDir()
	return cmp.Or(lookup(env, "CODEX_HOME"), filepath.Join(cmp.Or(lookup(env, "HOME"), userHome), ".codex"))
}

// npmPackage returns the folder of the @openai/codex package that path launches, if any.
func npmPackage(path string) string {
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".cmd" || ext == ".ps1" {
		// On Windows npm writes a shim where it would otherwise link.
		path = filepath.Join(filepath.Dir(path), "node_modules", "@openai", "codex", "bin", "codex.js")
	}
	script, err := filepath.EvalSymlinks(path)
	if err != nil || !strings.HasSuffix(filepath.ToSlash(script), "/bin/codex.js") {
		return ""
	}
	return filepath.Dir(filepath.Dir(script))
}

// nativeBinary looks for the platform package where Node would: inside root, then beside it.
func nativeBinary(root string) string {
	platform := "codex-" + strings.NewReplacer("windows", "win32", "amd64", "x64").Replace(runtime.GOOS+"-"+runtime.GOARCH)
	target := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] +
		map[string]string{"linux": "-unknown-linux-musl", "darwin": "-apple-darwin", "windows": "-pc-windows-msvc"}[runtime.GOOS]
	for _, dir := range []string{filepath.Join(root, "node_modules", "@openai", platform), filepath.Join(root, "..", platform), root} {
		if native, err := exec.LookPath(filepath.Join(dir, "vendor", target, "bin", "codex")); err == nil {
			return native
		}
	}
	return ""
}

// managedEnvironment adds what the Node script tells Codex about its install.
func managedEnvironment(env []string, root string) []string {
	manager := "NPM"
	switch dir := filepath.ToSlash(root); {
	case strings.Contains(dir, "/.pnpm/"):
		manager = "PNPM"
	case strings.Contains(dir, "/.bun/"):
		manager = "BUN"
	}
	env = without(env, "CODEX_MANAGED_PACKAGE_ROOT", "CODEX_MANAGED_BY_NPM", "CODEX_MANAGED_BY_PNPM", "CODEX_MANAGED_BY_BUN", "CODEX_MANAGED_BY_VITE_PLUS")
	return append(env, "CODEX_MANAGED_PACKAGE_ROOT="+root, "CODEX_MANAGED_BY_"+manager+"=1")
}

func without(env []string, names ...string) []string {
	return slices.DeleteFunc(env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.ContainsFunc(names, func(other string) bool {
			return name == other || runtime.GOOS == "windows" && strings.EqualFold(name, other)
		})
	})
}

func lookup(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

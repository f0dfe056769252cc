package config_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestMain(m *testing.M) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "OPENCLAW_") || name == "CODEX_BIN" {
			_ = os.Unsetenv(name)
		}
	}
	m.Run()
}

var (
	on  = plugin(`supervision: {enabled: true}`)
	off = plugin(`supervision: {enabled: false}`)
)

// plugin returns a file with the members, from line 2 on, as the plugin's config.
func plugin(members string) string {
	return "{plugins: {entries: {codex: {config: {\n" + members + "\n}}}}}"
}

func file(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.json5")
	write(t, path, text)
	return path
}

func beside(path, name string) string { return filepath.Join(filepath.Dir(path), name) }

func siblings(t *testing.T, path string) []string {
	t.Helper()
	names, err := filepath.Glob(beside(path, "*"))
	expect.OK(t, err)
	return names
}

func write(t *testing.T, path, text string) {
	t.Helper()
	expect.OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
	expect.OK(t, os.WriteFile(path, []byte(text), 0o600))
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	expect.OK(t, err)
	return string(data)
}

func load(t *testing.T, path string) config.Config {
	t.Helper()
	c, err := config.Load(path)
	expect.OK(t, err)
	return c
}

func mistake(t *testing.T, err error) *config.Error {
	t.Helper()
	e, found := errors.AsType[*config.Error](err)
	if !found {
		t.Fatalf("got %v, want a mistake", err)
	}
	return e
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%+v\nwant\n%+v", got, want)
	}
}

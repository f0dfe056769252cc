package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestIncludesMergeInOrderAndSiblingsWin(t *testing.T) {
	path := file(t, `{gateway: {port: 3, $include: ["a.json5", "sub/b.json5"], nodes: {commands: {deny: ["main"]}}}}`)
	write(t, beside(path, "a.json5"), `{port: 1, bind: "lan", auth: {token: "a"}, nodes: {commands: {deny: ["a"]}}}`)
	write(t, beside(path, "sub/b.json5"), `{port: 2, bind: "loopback", nodes: {commands: {deny: {$include: "c.json5"}}}}`)
	write(t, beside(path, "sub/c.json5"), `["c"]`)
	same(t, load(t, path), config.Config{
		Gateway:      config.Gateway{Port: 3, Bind: "127.0.0.1", Token: "a"},
		NodeCommands: config.NodeCommands{Deny: []string{"a", "c", "main"}},
	})

	write(t, beside(path, "sub/c.json5"), "[\n1]")
	_, err := config.Load(path)
	same(t, *mistake(t, err), config.Error{
		File: beside(path, "sub/c.json5"), Line: 2, Key: "gateway.nodes.commands.deny[1]", Problem: "expected a string, but found a number",
	})
}

func TestBadIncludes(t *testing.T) {
	outside, path := file(t, on), file(t, "")
	write(t, beside(path, "list"), "[]")
	for i := range 12 {
		next := fmt.Sprintf(`"deep%d"`, i+1)
		write(t, beside(path, fmt.Sprint("deep", i)), "{$include: "+next+"}")
		write(t, beside(path, fmt.Sprint("wide", i)), "{$include: ["+strings.Repeat(fmt.Sprintf(`"wide%d",`, i+1), 20)+"]}")
	}
	write(t, beside(path, "wide8"), "{}")
	cases := map[string]string{
		`"absent"`: "absent", `"config.json5"`: "includes itself", `7`: "expected a path", `"list", a: 1`: "must hold an object",
		`"deep0"`: "more than 10 deep", `"wide0"`: "limit of 1000 files", fmt.Sprintf("%q", outside): "is outside",
	}
	if os.Symlink(outside, beside(path, "link")) == nil {
		cases[`"link"`] = "is outside"
	}
	for include, want := range cases {
		write(t, path, "{$include: "+include+"}")
		_, err := config.Load(path)
		expect.Contains(t, mistake(t, err).Problem, want)
	}

	t.Setenv("OPENCLAW_INCLUDE_ROOTS", filepath.Dir(outside))
	write(t, path, fmt.Sprintf("{$include: %q}", outside))
	same(t, load(t, path), load(t, outside))
}

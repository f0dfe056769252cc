package config_test

import (
	"testing"

	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestAllowNodeCommandsAddsOnlyWhatIsMissing(t *testing.T) {
	within := func(members string) string { return "{gateway: {nodes: {commands: {" + members + "}}}}" }
	for before, after := range map[string]string{
		within(`allow: ["a" /* mine */], deny: ["b"]`): within(`allow: ["a", "b" /* mine */], deny: ["b"]`),
		within("allow: [\n  \"b\", // mine\n]"):        within("allow: [\n  \"b\", // mine\n  \"a\",\n]"),
		within(`allow: []`):                            within(`allow: ["a", "b"]`),
		within(`allow: ["b", "a"]`):                    within(`allow: ["b", "a"]`),
	} {
		path := file(t, before)
		edit, err := config.AllowNodeCommands(path, []string{"a", "b"})
		expect.OK(t, err)
		apply(t, edit)
		same(t, read(t, path), after)
	}
	path := beside(file(t, "{}"), "new.json5")
	edit, err := config.AllowNodeCommands(path, []string{"a", "b"})
	expect.OK(t, err)
	apply(t, edit)
	same(t, load(t, path).NodeCommands.Allow, []string{"a", "b"})
}

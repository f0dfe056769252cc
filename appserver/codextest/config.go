package codextest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The models and providers of a home. Every provider is its [Model].
const (
	DefaultModel    = "mock-model"
	DefaultProvider = "mock"
	OtherProvider   = "mock-other"
)

const configFile = "config.toml"

// modelCatalog describes [DefaultModel] to Codex, which would warn of an unknown model in each turn.
const modelCatalog = `{"models":[{
	"slug":"` + DefaultModel + `","display_name":"` + DefaultModel + `","visibility":"list","priority":1,"supported_in_api":true,
	"base_instructions":"You are a scripted model.","context_window":272000,"shell_type":"unified_exec",
	"supported_reasoning_levels":[{"effort":"low","description":""},{"effort":"medium","description":""},{"effort":"high","description":""}],
	"service_tiers":[{"id":"priority","name":"Fast","description":""}],
	"support_verbosity":true,"truncation_policy":{"mode":"bytes","limit":10000},"experimental_supported_tools":[]
}]}`

func offlineConfig(url, catalogPath string) string {
	config := fmt.Sprintf(`model = %q
model_provider = %q
openai_base_url = %[3]q
chatgpt_base_url = %[3]q
model_catalog_json = %[4]q
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
[analytics]
enabled = false
[skills.bundled]
enabled = false
[features]
plugins = false
shell_snapshot = false
default_mode_request_user_input = true
request_permissions_tool = true
`, DefaultModel, DefaultProvider, url, catalogPath)
	for _, provider := range []string{DefaultProvider, OtherProvider} {
		config += fmt.Sprintf(`[model_providers.%s]
name = %[1]q
base_url = %q
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`, provider, url)
	}
	return "suppress_unstable_features_warning = true\n" + config
}

// Configure merges TOML into the home's config.toml. A key replaces the one of
// the same name in the same table. A table's header needs a line of its own.
func (h *Home) Configure(toml string) { h.must(h.WriteConfig(h.Dir, toml)) }

// ShareConfig makes dir, such as an agent home, a Codex home with this home's
// present configuration.
func (h *Home) ShareConfig(dir string) { h.must(h.WriteConfig(dir, "")) }

// WriteConfig writes the home's configuration, with toml merged in, to dir.
func (h *Home) WriteConfig(dir, toml string) error {
	current, err := os.ReadFile(filepath.Join(h.Dir, configFile))
	if err != nil {
		return err
	}
	return writeConfig(dir, mergeTOML(string(current)+"\n", toml+"\n"))
}

// writeConfig replaces the file whole, since a running Codex rereads it.
func writeConfig(dir, config string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, configFile)
	if err := os.WriteFile(path+".new", []byte(config), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

var (
	tomlHeader = regexp.MustCompile(`^\[[\w-].*\]$`)
	tomlKey    = regexp.MustCompile(`^([\w."-]+)\s*=`)
)

type tomlEntry struct{ table, key, text string }

func mergeTOML(documents ...string) string {
	tables := []string{""}
	var entries []tomlEntry
	for _, document := range documents {
		table := ""
		for line := range strings.Lines(document) {
			trimmed := strings.TrimSpace(line)
			switch key := tomlKey.FindStringSubmatch(trimmed); {
			case tomlHeader.MatchString(trimmed):
				if table = trimmed; !slices.Contains(tables, table) {
					tables = append(tables, table)
				}
			case key != nil:
				entries = slices.DeleteFunc(entries, func(e tomlEntry) bool { return e.table == table && e.key == key[1] })
				entries = append(entries, tomlEntry{table, key[1], line})
			case trimmed != "" && len(entries) > 0:
				entries[len(entries)-1].text += line
			}
		}
	}
	var merged strings.Builder
	for _, table := range tables {
		merged.WriteString(table + "\n")
		for _, entry := range entries {
			if entry.table == table {
				merged.WriteString(entry.text)
			}
		}
	}
	return merged.String()
}

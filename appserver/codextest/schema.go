package codextest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Schema returns the JSON Schemas that the home's Codex prints under these
// names, such as ClientRequest, ServerRequest and ServerNotification.
func (h *Home) Schema(names ...string) [][]byte {
	dir := filepath.Join(h.User, "schema")
	generate := exec.Command(h.Codex, "app-server", "generate-json-schema", "--experimental", "--out", dir)
	generate.Env = h.Env()
	if said, err := generate.CombinedOutput(); err != nil {
		h.must(fmt.Errorf("cannot print Codex's schema: %w: %s", err, said))
	}
	schemas := make([][]byte, len(names))
	for i, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name+".json"))
		h.must(err)
		schemas[i] = text
	}
	return schemas
}

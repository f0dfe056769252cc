package codexsup_test

import (
	"flag"
	"testing"
)

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		_ = flag.Set("test.skip", "^Example") // they start Codex
	}
	m.Run()
}

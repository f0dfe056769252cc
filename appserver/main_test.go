package appserver_test

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

// roleVariable makes the test binary play another program.
const roleVariable = "APPSERVER_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "lab":
		serveLab()
	case "host":
		conn := must(appserver.Dial(context.Background(), appserver.Options{ClearEnv: []string{roleVariable}}))
		fmt.Println(conn.Info().PID)
		time.Sleep(patience)
	default:
		if flag.Parse(); testing.Short() {
			_ = flag.Set("test.skip", "^Example") // they start Codex
		}
		m.Run()
	}
}

func labServerConfig() string {
	return fmt.Sprintf("[mcp_servers.lab]\ncommand = %q\nrequired = true\nstartup_timeout_sec = 120\nenv = { %s = \"lab\" }\n", must(os.Executable()), roleVariable)
}

// serveLab is an MCP server whose one tool asks the user a question and returns the answer.
func serveLab() {
	var toolCall json.RawMessage
	reply := func(id json.RawMessage, result string) {
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", id, result)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var m struct {
			ID, Result json.RawMessage
			Method     string
		}
		check(json.Unmarshal(lines.Bytes(), &m))
		switch {
		case m.Method == "initialize":
			reply(m.ID, `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"lab","version":"1"}}`)
		case m.Method == "tools/list":
			reply(m.ID, `{"tools":[{"name":"ask","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}`)
		case m.Method == "tools/call":
			toolCall = m.ID
			fmt.Println(`{"jsonrpc":"2.0","id":"q","method":"elicitation/create","params":{"message":"Where?","requestedSchema":{"type":"object","properties":{"city":{"type":"string"}}}}}`)
		case m.Result != nil:
			reply(toolCall, fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, m.Result))
		case m.ID != nil:
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"unknown"}}`+"\n", m.ID)
		}
	}
}

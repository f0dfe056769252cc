package machines

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestTwoCommandsAfterServeGiveAChatOnAnotherMachine(t *testing.T) {
	node, gateway := newMachine(t), newMachine(t)
	holder := node.start("unshare", "--net", "sh", "-c", "echo ready; exec sleep 900")
	holder.await("ready")
	gateway.enter = []string{"nsenter", "--net", "--target", fmt.Sprint(holder.cmd.Process.Pid)}
	node.shell(fmt.Sprint("ip link add near type veth peer name far netns ", holder.cmd.Process.Pid))
	node.shell("ip address add 192.0.2.2/24 dev near")
	node.shell("ip link set near up")
	gateway.shell("ip address add 192.0.2.1/24 dev far")
	gateway.shell("ip link set far up")
	gateway.shell("ip link set lo up")
	node.home.Model.Script(obey)
	thread := node.home.Add(codextest.Thread{}).ID

	gateway.codexsup("serve", "--bind", "0.0.0.0", "--json").await(`"url":"wss:`)
	code := gateway.codexsup("nodes", "invite", "--allow-turns").await(`^csj1-\S+`)
	node.codexsup("node", "join", code, "--allow-resume", "--name", "box", "--json").await(`"state":"connected"`)

	gateway.codexsup("nodes", "list", "--json").await(`"remoteIp": "192.0.2.2"`)
	key := gateway.codexsup("continue", thread, "--host", "box").await(`^agent:\S+`)
	gateway.codexsup("chat", key, "touch proof", "--detach", "--json").await(`"turnId"`)
	turn := gateway.codexsup("attach", key, "--json")
	request := turn.await(`"request":\{"id":"([^"]+)"`)
	gateway.codexsup("answer", key, request, "accept", "--json").await(`"ok": true`)
	turn.await(`"type":"delta".*"text":"I ran `)
	turn.await(`"type":"done".*"status":"completed"`)
	expect.Must(os.Stat(filepath.Join(node.home.Work, "proof")))(t)
}

package node_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/adapter"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestANodeNamesItsHomeAndRefusesAnother(t *testing.T) {
	p := newPair(t, byResume...)
	thread := p.thread("hello").ID
	page := expect.Must(nodecmd.Decode[nodecmd.ThreadPage]([]byte(expect.Must(p.invoke(nodecmd.ThreadsList, `{}`))(t))))(t)
	expect.Same(t, "the length of the home's id, and whether it continues", []any{len(page.SourceHomeID), *page.CanContinue}, []any{64, true})
	for command, params := range map[string]string{
		nodecmd.ThreadsList: `"limit":1`, nodecmd.TurnsList: `"threadId":"` + thread + `"`, nodecmd.TranscriptRead: `"threadId":"` + thread + `"`,
		nodecmd.Resume: `"sessionId":"` + thread + `","prompt":"go"`,
	} {
		const form = `{"agentId":"main","sourceHomeId":%q,%s}`
		nodeCode(t, expect.ErrOf(p.invoke(command, fmt.Sprintf(form, "another", params))), nodecmd.Refusal("ineligible"))
		expect.Must(p.invoke(command, fmt.Sprintf(form, page.SourceHomeID, params)))(t)
	}
	expect.Same(t, "the number of the model's requests", p.node.Home.Model.Count(), 1)
}

func TestANodeIsDiagnosedWithoutNamingItsHome(t *testing.T) {
	p := newPair(t)
	thread, nodes := p.thread("hello").ID, adapter.Of(p.gateway.Sup).Nodes
	for _, thread := range []string{"", thread} {
		findings := expect.Must(nodes.Diagnose(t.Context(), p.nodeID, thread))(t).Findings
		expect.Same(t, "the first finding", findings[0].Message, "The node box is connected, for reading only")
		text := fmt.Sprint(findings[1:])
		if len(findings) < 2 || findings[1].Check == "node" || strings.Contains(text, p.node.Home.Dir) {
			t.Errorf("the node's own findings are %s", text)
		}
	}
	p.disconnect()
	expect.Same(t, "an offline node's severity", expect.Must(nodes.Diagnose(t.Context(), p.nodeID, ""))(t).Findings[0].Severity, codexsup.SeverityError)
}

package fleet

import (
	"context"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Diagnose checks a node's link and then has the node check itself, or one of
// its threads. The caller has admin scope.
func (s *Nodes) Diagnose(ctx context.Context, nodeID, thread string) (api.Diagnosis, error) {
	nodes := s.paired()
	i := slices.IndexFunc(nodes, func(n api.Node) bool { return n.ID == nodeID })
	if i < 0 {
		_, err := s.Live(nodeID)
		return api.Diagnosis{}, err
	}
	findings := []api.Finding{linkFinding(nodes[i])}
	if !nodes[i].Connected {
		return api.Diagnosis{Findings: findings}, nil
	}
	own, err := Call(ctx, s, nodeID, nodecmd.Diagnose, nodecmd.DiagnoseParams{ThreadID: thread})
	if ctx.Err() != nil {
		return api.Diagnosis{}, api.AsError(ctx.Err())
	}
	if err != nil {
		own.Findings = []api.Finding{{
			Check: "node", Severity: api.SeverityWarning, Message: "The node did not check itself: " + api.AsError(err).Message,
			Advice: "Run the diagnosis on that machine.",
		}}
	}
	return api.Diagnosis{Findings: append(findings, own.Findings...)}, nil
}

// Findings has one for the link of each paired node, and asks none of them.
func (s *Nodes) Findings() (findings []api.Finding) {
	for _, node := range s.paired() {
		finding := linkFinding(node)
		if finding.Severity == api.SeverityError {
			finding.Severity = api.SeverityWarning // a laptop that sleeps is no fault of the Gateway's
		}
		findings = append(findings, finding)
	}
	return findings
}

func linkFinding(node api.Node) api.Finding {
	finding := api.Finding{Check: "node", Severity: api.SeverityOK, Message: "The node " + nodeLabel(node) + " is "}
	switch missing := slices.DeleteFunc(nodecmd.ToContinue(), node.Has); {
	case !node.Connected:
		finding.Severity, finding.Advice = api.SeverityError, "Start it, and check that it can reach the Gateway."
		finding.Message += "offline or silent"
	case len(missing) == 0:
		finding.Message += "connected, and can run turns"
	case slices.Equal(missing, []string{nodecmd.Resume}):
		finding.Message += "connected, for reading only"
	default:
		finding.Severity, finding.Advice = api.SeverityWarning, "Approve it, and check gateway.nodes.commands.deny and the node's own settings."
		finding.Message += "connected, but cannot be asked for " + strings.Join(missing, " or ")
	}
	return finding
}

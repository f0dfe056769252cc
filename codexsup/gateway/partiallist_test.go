package gateway

import (
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/wire"
)

func TestAPartialListGoesWithoutASlowNode(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	node, r := f.node("slow"), f.operator(codexsup.ScopeWrite)
	r.do("sessions.catalog.list", `{"hostIds":["gateway:local"]}`) // Codex starts outside the node's time limit

	hosts := decode[catalogListResult](t, r.do("sessions.catalog.list", `{"progressId":"p","allowPartialResults":true}`)).Catalogs[0].Hosts
	if len(hosts) != 2 || hosts[0].Pending || hosts[0].Error != nil || !hosts[1].Pending || hosts[1].Label != "slow" {
		t.Fatalf("the reply has %+v", hosts)
	}
	node.answer(next[wire.InvokeRequest](node, wire.EventInvokeRequest), `"ok":true,"payloadJSON":"{\"sessions\":[]}"`)
	expect.Same(t, "the first event", next[catalogHostEvent](r, eventCatalogHost).Catalog.Hosts[0].HostID, codexsup.LocalHost)
	late := next[catalogHostEvent](r, eventCatalogHost).Catalog.Hosts[0]
	if late.NodeID != node.id || late.Pending || late.Error != nil {
		t.Errorf("the node's event has %+v", late)
	}
}

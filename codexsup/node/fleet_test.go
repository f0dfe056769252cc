package node_test

import (
	"errors"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/fleettest"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

// BenchmarkFleetList lists 99 simulated nodes of 1,000 threads each, over their
// WebSockets. They take from 1 to 99 ms over each page of 100 rows, and
// over-slowest-ms is what the list adds to the slowest of them.
func BenchmarkFleetList(b *testing.B) {
	const nodes, threads = 99, 1000
	g, pages := fleettest.NewGateway(b), encodedPages(b, threads)
	q := codexsup.Query{Limit: nodecmd.MaxRows}
	for i := range nodes {
		q.HostIDs = append(q.HostIDs, "node:"+simulateNode(b, g, pages, time.Duration(i+1)*time.Millisecond))
	}
	for _, c := range []struct {
		name  string
		pages int
	}{{"FirstPage", 1}, {"AllPages", len(pages)}} {
		b.Run(c.name, func(b *testing.B) {
			var first time.Duration
			for b.Loop() {
				hosts := g.Sup.List(b.Context(), q)
				if c.pages > 1 {
					hosts = codexsup.All(b.Context(), g.Sup, q)
				}
				start, rows := time.Now(), 0
				for host, err := range hosts {
					expect.OK(b, errors.Join(err, host.Err()))
					if rows == 0 {
						first += time.Since(start)
					}
					rows += len(host.Sessions)
				}
				if want := nodes * c.pages * nodecmd.MaxRows; rows != want {
					b.Fatalf("got %d rows, want %d", rows, want)
				}
			}
			ms := func(total time.Duration) float64 { return total.Seconds() * 1000 / float64(b.N) }
			b.ReportMetric(ms(first), "first-host-ms")
			b.ReportMetric(ms(b.Elapsed())-float64(nodes*c.pages), "over-slowest-ms")
		})
	}
}

// encodedPages maps each cursor to its page, as a payloadJSON. They are encoded
// beforehand, since a real node does that on its own processor.
func encodedPages(b *testing.B, threads int) map[string]string {
	pages := map[string]string{}
	var page nodecmd.ThreadPage
	for i := 1; i <= threads; i++ {
		page.Sessions = append(page.Sessions, nodecmd.Row{
			ThreadID: fmt.Sprintf("019cadc6-9a80-7000-8000-%012x", i), Status: "notLoaded", Name: fmt.Sprint("Fix the parser, part ", i),
			Cwd: "/work/app", Source: "cli", ModelProvider: "openai", CLIVersion: "0.177.4", GitBranch: "main",
			CreatedAt: 1780000000, UpdatedAt: 1780000100, RecencyAt: 1780000100, Activity: "free",
		})
		if len(page.Sessions) == nodecmd.MaxRows {
			cursor := page.NextCursor
			if page.NextCursor = strconv.Itoa(i); i == threads {
				page.NextCursor = ""
			}
			pages[cursor] = string(jsonx.AppendText(nil, string(expect.Must(nodecmd.Encode(page))(b))))
			page.Sessions = nil
		}
	}
	return pages
}

type encodedResult struct {
	wire.InvokeRequest
	ok   bool
	page string
}

func (r encodedResult) AppendJSON(dst []byte) []byte {
	return fmt.Appendf(dst, `{"id":%q,"nodeId":%q,"ok":%t,"payloadJSON":%s}`, r.ID, r.NodeID, r.ok, r.page)
}

func simulateNode(b *testing.B, g *fleettest.Gateway, pages map[string]string, delay time.Duration) (id string) {
	opts := wire.DialOptions{URL: g.URL, Role: wire.RoleNode, Token: g.Token(), Identity: wire.NewIdentity(), Commands: []string{nodecmd.ThreadsList}}
	opts.OnEvent = func(conn *wire.Conn, event string, payload jsonx.Raw) {
		var request wire.InvokeRequest
		if event != wire.EventInvokeRequest || jsonx.Unmarshal(payload, &request) != nil {
			return
		}
		params, err := nodecmd.Decode[nodecmd.ListParams]([]byte(request.ParamsJSON))
		result := encodedResult{request, err == nil, pages[params.Cursor]}
		time.AfterFunc(delay, func() { _ = conn.Notify(b.Context(), wire.MethodInvokeResult, result) }) // a loss fails the list
	}
	if _, err := wire.Dial(b.Context(), opts); err == nil {
		b.Fatal("a node got in without approval")
	}
	expect.Must(g.ApproveNode(b.Context(), opts.Identity.ID()))(b)
	conn := expect.Must(wire.Dial(b.Context(), opts))(b)
	b.Cleanup(func() { conn.Close() })
	return opts.Identity.ID()
}

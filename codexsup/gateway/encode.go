package gateway

import (
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Encoding its rows by reflection would be most of what a list costs, so the
// replies that hold rows are written out here. A test holds them to their tags.

// usualRow is enough bytes for most rows.
const usualRow = 480

// object is a JSON object that is being appended. Each member that is added
// comes with its comma, quotes and colon.
type object []byte

func (o object) text(member, value string) object {
	return jsonx.AppendText(append(o, member...), value)
}

func (o object) flag(member string, value bool) object {
	return strconv.AppendBool(append(o, member...), value)
}

func (o object) anyText(member, value string) object {
	if value == "" {
		return o
	}
	return o.text(member, value)
}

func (o object) anyNumber(member string, value int64) object {
	if value == 0 {
		return o
	}
	return strconv.AppendInt(append(o, member...), value, 10)
}

// rare adds, by reflection, a member that few rows have.
func (o object) rare(member string, value any, present bool) object {
	if !present {
		return o
	}
	data, _ := jsonx.Marshal(value) // strings and numbers always encode
	return append(append(o, member...), data...)
}

func appendList[T any](o object, member string, items []T, appendItem func(object, *T) object) object {
	o = append(append(o, member...), '[')
	for i := range items {
		if i > 0 {
			o = append(o, ',')
		}
		o = appendItem(o, &items[i])
	}
	return append(o, ']')
}

func appendRow(o object, s *codexsup.Session) object {
	return append(o.text(`{"threadId":`, s.ThreadID).
		anyText(`,"name":`, s.Name).
		anyText(`,"cwd":`, s.Cwd).
		text(`,"status":`, s.Status).
		rare(`,"activeFlags":`, &s.ActiveFlags, len(s.ActiveFlags) > 0).
		anyText(`,"activity":`, string(s.Activity)).
		rare(`,"heldBy":`, s.HeldBy, s.HeldBy != nil).
		flag(`,"archived":`, s.Archived).
		anyNumber(`,"createdAt":`, s.CreatedAt).
		anyNumber(`,"updatedAt":`, s.UpdatedAt).
		anyNumber(`,"recencyAt":`, s.RecencyAt).
		anyText(`,"source":`, s.Source).
		anyText(`,"modelProvider":`, s.ModelProvider).
		anyText(`,"cliVersion":`, s.CLIVersion).
		anyText(`,"gitBranch":`, s.GitBranch).
		anyText(`,"sourceHomeId":`, s.SourceHomeID).
		anyText(`,"sessionKey":`, s.SessionKey).
		flag(`,"canContinue":`, s.CanContinue).
		flag(`,"canArchive":`, s.CanArchive).
		anyText(`,"opening":`, s.Opening).
		rare(`,"canOpenTerminal":`, s.CanOpenTerminal, s.CanOpenTerminal != nil), '}')
}

func appendHost(o object, h *codexsup.Host) object {
	o = slices.Grow(o, usualRow*(len(h.Sessions)+1)).
		text(`{"hostId":`, h.HostID).
		text(`,"label":`, h.Label).
		text(`,"kind":`, h.Kind).
		flag(`,"connected":`, h.Connected).
		anyText(`,"nodeId":`, h.NodeID)
	return append(appendList(o, `,"sessions":`, h.Sessions, appendRow).
		anyText(`,"nextCursor":`, h.NextCursor).
		anyNumber(`,"total":`, int64(h.Total)).
		rare(`,"error":`, h.Error, h.Error != nil).
		rare(`,"pending":`, h.Pending, h.Pending).
		rare(`,"canStartTerminal":`, h.CanStartTerminal, h.CanStartTerminal != nil), '}')
}

func appendCatalog(o object, c *catalog) object {
	o = o.text(`{"id":`, c.ID).text(`,"label":`, c.Label).rare(`,"capabilities":`, &c.Capabilities, true)
	return append(appendList(o, `,"hosts":`, c.Hosts, appendHost).rare(`,"error":`, c.Error, c.Error != nil), '}')
}

func (r *catalogListResult) AppendJSON(dst []byte) []byte {
	return append(appendList(dst, `{"catalogs":`, r.Catalogs, appendCatalog), '}')
}

func (r *listResult) AppendJSON(dst []byte) []byte {
	return append(appendList(dst, `{"hosts":`, r.Hosts, appendHost), '}')
}

func (e *catalogHostEvent) AppendJSON(dst []byte) []byte {
	o := object(dst).text(`{"progressId":`, e.ProgressID).text(`,"agentId":`, e.Agent)
	return append(appendCatalog(append(o, `,"catalog":`...), &e.Catalog), '}')
}

func (e *hostEvent) AppendJSON(dst []byte) []byte {
	o := object(dst).text(`{"progressId":`, e.ProgressID)
	return append(appendHost(append(o, `,"host":`...), &e.Host), '}')
}

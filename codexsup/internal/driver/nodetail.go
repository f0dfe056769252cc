package driver

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	// provisionalMark begins the id that the log gives a turn whose node did not name it.
	provisionalMark = "node-"
	// maxNodeTail bounds the turns that are read from a node at once.
	maxNodeTail = 10 * nodecmd.MaxPage
)

func provisional(turn string) bool { return strings.HasPrefix(turn, provisionalMark) }

// matchOwnTurns finds, among a node's new turns, those that were sent from here:
// by client id, or in order by text where the node's resume command left none.
func (t *tailReader) matchOwnTurns() error {
	var unmatched []store.Message
	err := t.view(func(r store.Reader) (err error) {
		unmatched, err = r.Page(t.Req.Key, store.Range{Newest: true, Limit: 4 * maxNodeTail, Bytes: 16 << 20})
		return err
	})
	unmatched = slices.DeleteFunc(unmatched, func(m store.Message) bool {
		return m.Send == "" || m.Steered || !provisional(m.Turn) && (m.Turn != "" || m.Delivery != model.Uncertain)
	})
	t.read.renamed = map[string]string{}
	for i, rows := range slices.Backward(t.fresh) {
		j := slices.IndexFunc(unmatched, func(own store.Message) bool {
			return slices.ContainsFunc(rows, func(m store.Message) bool {
				return m.Role == mirror.User && (m.Send == own.Send || !m.Steered && strings.TrimSpace(m.Text) == strings.TrimSpace(own.Text))
			})
		})
		if j < 0 {
			continue
		}
		if own := unmatched[j]; own.Turn != "" && own.Delivery == model.Delivered {
			t.read.renamed[own.Turn], t.fresh[i] = rows[0].Turn, nil
		} else if !slices.Contains(clientIDs(rows), own.Send) {
			rows[0].Send = own.Send
		}
		unmatched = slices.Delete(unmatched, j, j+1)
	}
	return err
}

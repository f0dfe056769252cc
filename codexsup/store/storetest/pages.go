package storetest

import "github.com/codexsup/go-sdk/codexsup/store"

func pagesKeepTheirBounds(s suite) {
	s.update(func(tx store.Tx) {
		s.ok(tx.PutChat(chat("a")))
		s.ok(tx.PutChat(chat("b")))
		var m []store.Message
		for range 5 {
			m = append(m, s.add(tx, "a", store.Message{Text: "één"}))
			s.add(tx, "b", store.Message{Text: "other"})
		}
		for r, want := range map[store.Range][]store.Message{
			{}:                                m,
			{Newest: true}:                    m,
			{Limit: 2}:                        m[:2],
			{Limit: 2, Newest: true}:          m[3:],
			{Limit: 9}:                        m,
			{After: m[0].ID, Before: m[4].ID}: m[1:4],
			{After: m[1].ID, Limit: 2}:        m[2:4],
			{Before: m[3].ID, Limit: 2, Newest: true}: m[1:3],
			{After: m[4].ID}:                          nil,
			{Before: m[0].ID, Newest: true}:           nil,
			{Bytes: 14}:                               m[:2],
			{Bytes: 15, Newest: true}:                 m[2:],
			{Bytes: 1, Before: m[4].ID, Newest: true}: m[3:4],
		} {
			s.Logf("%+v", r)
			expectAll(s, want...)(tx.Page("a", r))
		}
	})
}

package catalog

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/holder"
)

func seeded(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
}

func rowAt(id string, second int64, name string) *Row {
	return NewRow(appserver.Thread{ID: id, RecencyAt: second, Name: name}, holder.State{})
}

func TestAListingGivesEachLastingRowOnceWhateverChanges(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		rows, titles := table{byID: map[string]*Row{}}, rapid.StringMatching(`[abAB]{0,5}`)
		search := rapid.StringMatching(`[abAB]{0,2}`).Draw(t, "search")
		lasting, given := map[string]bool{}, map[string]int{}
		for i := range rapid.IntRange(1, 30).Draw(t, "rows") {
			row := rowAt(fmt.Sprint(i), rapid.Int64Range(0, 5).Draw(t, "second"), titles.Draw(t, "title"))
			rows.put(row)
			lasting[row.ID] = strings.Contains(strings.ToLower(row.Name), strings.ToLower(search))
		}
		for q := (Query{Filter: NewFilter(search, "")}); ; {
			q.Limit = rapid.IntRange(1, 4).Draw(t, "limit")
			page, _ := rows.page(q, math.MinInt64)
			for _, row := range page.Rows {
				if given[row.ID]++; given[row.ID] > 1 || !q.Picks(row) {
					t.Fatalf("row %s came twice or does not match", row.ID)
				}
			}
			if page.Next == (Cursor{}) {
				break
			}
			var err error
			if q.After, err = ParseCursor(page.Next.String()); err != nil || len(page.Rows) != q.Limit {
				t.Fatalf("a page of %d rows for %d has a cursor that gives %v", len(page.Rows), q.Limit, err)
			}
			for _, id := range rapid.SliceOfN(rapid.IntRange(0, 40), 0, 3).Draw(t, "changed") {
				switch row := rows.byID[fmt.Sprint(id)]; {
				case row == nil:
					rows.put(rowAt(fmt.Sprint("new", len(given), "-", id), 3, search))
				case rapid.Bool().Draw(t, "archived"):
					rows.remove(row)
					delete(lasting, row.ID)
				default:
					rows.put(rowAt(row.ID, row.RecencyAt+rapid.Int64Range(1, 6).Draw(t, "rise"), row.Name))
				}
			}
		}
		for id, matches := range lasting {
			if matches && given[id] == 0 {
				t.Fatalf("row %s was skipped", id)
			}
		}
		if !slices.IsSortedFunc(rows.entries, func(a, b entry) int { return byPosition(a.Row, b.Row) }) || len(rows.entries) != len(rows.byID) {
			t.Fatal("the table has lost its order")
		}
	})
}

package said

import (
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// count takes a report of use. Codex repeats its last report whenever a rate
// limit moves, and a fork's totals begin at its parent's.
func (x *Reading) count(s *jsonx.Scanner) {
	var total, last Tokens
	for name := range s.Members() {
		switch string(name) {
		case "total_token_usage":
			total = tokensIn(s)
		case "last_token_usage":
			last = tokensIn(s)
		}
	}
	before := x.Total
	if total == (Tokens{}) || total == before {
		return
	}
	x.Total = total
	used := Tokens{total[0] - before[0], total[1] - before[1], total[2] - before[2]}
	switch first := before == (Tokens{}); {
	case first && x.Base != "" && !x.Answered:
		return
	case first && (x.Base != "" || x.Parent != ""), slices.Min(used[:]) < 0:
		used = last
	}
	t, quarter := x.turn(), x.time()/QuarterHour
	if n := len(t.Spent); n == 0 || t.Spent[n-1].Quarter != quarter || t.Spent[n-1].Model != x.Model {
		t.Spent = append(t.Spent, Spend{Quarter: quarter, Model: x.Model})
	}
	t.Spent[len(t.Spent)-1].Tokens.Add(used)
}

func tokensIn(s *jsonx.Scanner) (t Tokens) {
	for name := range s.Members() {
		switch string(name) {
		case "input_tokens":
			t[0] = s.Int()
		case "cached_input_tokens":
			t[1] = s.Int()
		case "output_tokens":
			t[2] = s.Int()
		}
	}
	return t
}

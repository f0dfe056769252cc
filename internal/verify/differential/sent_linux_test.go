package differential

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// sent is a turn's last request to the model, in pieces that can be compared:
// each header, member, tool, and part of a message. It holds the probe's report.
type sent []string

var (
	// unique matches what differs between any two runs.
	unique = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b(call|msg|rs)_\d+_\d+|\d{4}-\d\d-\d\d|` +
		`(?m)^(Chunk ID|Wall time|Original token count): .*|/arg0/\w+-?\w*`)
	report = regexp.MustCompile(`may: ?([a-z ]*)\.`)
)

// bookkeeping is what only names or measures a request, and that the model never reads.
var bookkeeping = []string{"client_metadata", "prompt_cache_key", "Content-Length", "X-Codex-Turn-Metadata"}

func (w *world) lastSent() (pieces sent) {
	request := w.home.Model.Last()
	add := func(name, text string) {
		if !slices.Contains(bookkeeping, name) {
			pieces = append(pieces, name+": "+unique.ReplaceAllString(text, "*"))
		}
	}
	add("approvals", fmt.Sprint(w.asked.Swap(0)))
	for _, name := range slices.Sorted(maps.Keys(request.Header)) {
		add(name, request.Header.Get(name))
	}
	var body map[string]jsonx.Raw
	expect.OK(w, jsonx.Unmarshal(request.Body, &body))
	for _, name := range slices.Sorted(maps.Keys(body)) {
		if name != "input" && name != "tools" {
			add(name, string(body[name]))
		}
	}
	var lists struct {
		Tools []jsonx.Raw `json:"tools"`
		Input []jsonx.Raw `json:"input"`
	}
	expect.OK(w, jsonx.Unmarshal(request.Body, &lists))
	for _, tool := range lists.Tools {
		add("tool", string(tool))
	}
	for _, raw := range lists.Input {
		var item struct {
			Role    string `json:"role"`
			Output  string `json:"output"`
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		}
		expect.OK(w, jsonx.Unmarshal(raw, &item))
		for _, part := range item.Content {
			add(item.Role, part.Text)
		}
		if item.Output != "" {
			add("output", item.Output)
		} else if len(item.Content) == 0 {
			add("item", string(raw))
		}
	}
	return pieces
}

// may is what the turn's own probe could do.
func (s sent) may() string {
	for _, piece := range slices.Backward(s) {
		if output, ok := strings.CutPrefix(piece, "output: "); ok {
			if found := report.FindStringSubmatch(output); found != nil {
				return found[1]
			}
			return "run nothing"
		}
	}
	return "no probe"
}

func (s sent) has(text string) bool {
	return slices.ContainsFunc(s, func(piece string) bool { return strings.Contains(piece, text) })
}

// lacking returns the pieces of s that other does not have as often.
func (s sent) lacking(other sent) (pieces []string) {
	other = slices.Clone(other)
	for _, piece := range s {
		if i := slices.Index(other, piece); i >= 0 {
			other = slices.Delete(other, i, i+1)
		} else {
			pieces = append(pieces, fmt.Sprintf("%.330q\n", piece))
		}
	}
	return pieces
}

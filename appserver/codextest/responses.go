package codextest

import (
	"context"
	"fmt"
	"net/http"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// item is a Responses API item, as it appears on the wire and in a rollout.
type item struct {
	Type      string    `json:"type"`
	ID        string    `json:"id,omitzero"`
	Role      string    `json:"role,omitzero"`
	Phase     string    `json:"phase,omitzero"`
	Content   []part    `json:"content,omitzero"`
	Summary   []part    `json:"summary,omitzero"`
	CallID    string    `json:"call_id,omitzero"`
	Namespace string    `json:"namespace,omitzero"`
	Name      string    `json:"name,omitzero"`
	Arguments jsonx.Raw `json:"arguments,omitzero"`
	Output    jsonx.Raw `json:"output,omitzero"`
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	ImageURL string `json:"image_url,omitzero"`
}

func assistantItem(text string) item {
	return item{Type: "message", Role: "assistant", Content: []part{{Type: "output_text", Text: text}}}
}

func reasoningItem(text string) item {
	return item{Type: "reasoning", Summary: []part{{Type: "summary_text", Text: text}}}
}

func callItem(id, name string, arguments jsonx.Raw) item {
	return item{Type: "function_call", CallID: id, Name: name, Arguments: encode(string(arguments))}
}

type event struct {
	Type         string    `json:"type"`
	Item         *item     `json:"item,omitzero"`
	Delta        *string   `json:"delta,omitzero"`
	SummaryIndex *int      `json:"summary_index,omitzero"`
	Response     *response `json:"response,omitzero"`
}

type response struct {
	ID    string `json:"id"`
	Usage *usage `json:"usage,omitzero"`
}

type usage struct {
	Input   int `json:"input_tokens"`
	Details struct {
		Cached int `json:"cached_tokens"`
	} `json:"input_tokens_details"`
	Output int `json:"output_tokens"`
	Total  int `json:"total_tokens"`
}

// stream is one response in progress.
type stream struct {
	ctx    context.Context
	w      http.ResponseWriter
	number int
	tools  []string // on offer
	ids    int
	ended  bool
	phase  string // of the messages that follow
	usage  *usage
}

func (s *stream) newID(kind string) string {
	s.ids++
	return fmt.Sprintf("%s_%d_%d", kind, s.number, s.ids)
}

func (s *stream) emit(e event) {
	if s.ended {
		return
	}
	_, err := fmt.Fprintf(s.w, "data: %s\n\n", encode(e))
	s.ended = err != nil || http.NewResponseController(s.w).Flush() != nil
}

func (s *stream) open(opening item) {
	s.emit(event{Type: "response.output_item.added", Item: &opening})
}

func (s *stream) finish(whole item) {
	s.emit(event{Type: "response.output_item.done", Item: &whole})
}

// encode panics on a value that has no JSON form, which is a mistake in a script.
func encode(v any) jsonx.Raw {
	data, err := jsonx.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("codextest: cannot encode %T as JSON: %v", v, err))
	}
	return data
}

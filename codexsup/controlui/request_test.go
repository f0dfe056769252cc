package controlui

import (
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

func TestElicitationFormGivesTypedContent(t *testing.T) {
	form := newRequestForm(codexsup.Request{Kind: codexsup.RequestElicitation, Server: "lab", Schema: jsonx.Raw(`{"required": ["count"], "properties": {
		"count": {"type": "integer"}, "dry": {"type": "boolean"}, "note": {"type": "string"},
		"size": {"type": "string", "oneOf": [{"const": "s", "title": "Small"}]}, "tags": {"type": "array", "items": {"enum": ["a", "b"]}}}}`)})
	page := string(render("block", block{Kind: "request", Request: form}))
	for _, want := range []string{`name="field:count" aria-label="count" required`, `"radio" name="field:size" value="s">Small`, `"checkbox" name="field:tags" value="b"`} {
		if !strings.Contains(page, want) {
			t.Errorf("no %s in %s", want, page)
		}
	}

	var answer codexsup.Answer
	fill := func(fields url.Values) error {
		return form.fill(call{Request: &http.Request{Form: fields}}, &answer)
	}
	for _, count := range []string{"", "many", `"1"`} {
		if err := fill(url.Values{"field:count": {count}}); !errors.Is(err, codexsup.ErrInvalidArgument) {
			t.Errorf("the count %q gave %v", count, err)
		}
	}
	var got map[string]any
	err := fill(url.Values{"field:count": {" 3 "}, "field:size": {"s"}, "field:tags": {"a", "b"}})
	err = errors.Join(err, jsonx.Unmarshal(answer.Content, &got))
	if want := map[string]any{"count": 3.0, "dry": false, "size": "s", "tags": []any{"a", "b"}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, %v", answer.Content, err)
	}
}

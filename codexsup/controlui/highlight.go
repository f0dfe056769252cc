package controlui

import (
	"html/template"
	"strings"

	"github.com/alecthomas/chroma/v2"
)

// highlightBytes is how much of one message or diff is coloured. The rest is plain.
const highlightBytes = 24 << 10

var tokenClasses = map[chroma.TokenType]string{
	chroma.Keyword: "keyword", chroma.String: "string", chroma.Comment: "comment", chroma.Number: "number", chroma.NameFunction: "name",
}

// highlighter colours code until it has seen highlightBytes of it.
type highlighter struct{ seen int }

// code takes a fence's language or a file's extension.
func (h *highlighter) code(language, text string) template.HTML {
	lexer := lexers()[strings.ToLower(language)]
	if h.seen += len(text); lexer == nil || h.seen > highlightBytes {
		return template.HTML(template.HTMLEscapeString(text))
	}
	tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return template.HTML(template.HTMLEscapeString(text))
	}
	var out strings.Builder
	for token := range tokens.Stdlib() {
		if class := tokenClasses[token.Type]; class != "" {
			out.WriteString(`<span class="` + class + `">` + template.HTMLEscapeString(token.Value) + "</span>")
		} else {
			out.WriteString(template.HTMLEscapeString(token.Value))
		}
	}
	return template.HTML(out.String())
}

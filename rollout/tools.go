package rollout

import (
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Tool is one dynamic tool, or one namespace of them, that a thread declares.
type Tool struct {
	Name        string
	Declaration jsonx.Raw // normalized JSON
}

// NormalizeTools puts declarations in a form that compares byte for byte:
// members are sorted, and the two that Codex reads the same whether present or
// absent, deferLoading:false and outputSchema:null, are left out. Nothing
// within a schema is dropped.
func NormalizeTools(declarations []jsonx.Raw) ([]Tool, error) {
	var tools []Tool
	for _, declaration := range declarations {
		tool, err := normalizeTool(declaration, true)
		if err != nil {
			return nil, err
		}
		tools = append(tools, tool)
	}
	return tools, nil
}

var errMalformedTool = fmt.Errorf("%w: a dynamic tool has the wrong shape", ErrMalformed)

func normalizeTool(declaration jsonx.Raw, mayNest bool) (Tool, error) {
	var tool struct {
		Name         string      `json:"name"`
		DeferLoading bool        `json:"deferLoading,omitzero"`
		OutputSchema *jsonx.Raw  `json:"outputSchema,omitzero"`
		Members      []jsonx.Raw `json:"tools,omitzero"`
		Rest         jsonx.Raw   `json:",embed"`
	}
	if jsonx.Unmarshal(declaration, &tool) != nil || tool.Name == "" || len(tool.Members) > 0 && !mayNest {
		return Tool{}, errMalformedTool
	}
	for i, member := range tool.Members {
		normal, err := normalizeTool(member, false)
		if err != nil {
			return Tool{}, err
		}
		tool.Members[i] = normal.Declaration
	}
	normal, err := jsonx.Sorted(tool)
	if err != nil {
		return Tool{}, errMalformedTool
	}
	return Tool{Name: tool.Name, Declaration: normal}, checkScalars(tool.Name)
}

// Digest returns the [Meta.ToolsDigest] of a thread with these tools.
func Digest(tools []Tool) string {
	hash := xxh3.New()
	for _, tool := range tools {
		_, _ = hash.Write(tool.Declaration)
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes())
}

package gateway

var (
	_ = mayCall("codexsup.search", `"text":"hello"`, writers)
	_ = mayCall("codexsup.search.stream", `"text":"hello"`, writers)
	_ = mayCall("codexsup.usage", `"by":"model"`, writers)
)

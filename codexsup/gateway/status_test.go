package gateway

var (
	_ = mayCall("codexsup.status", ``, writers)
	_ = mayCall("codexsup.status.watch", ``, writers)
)

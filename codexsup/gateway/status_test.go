package gateway

var (
	_ = mayCall("codexsup.status", ``, writers)
	_ = mayCall("codexsup.status.watch", ``, writers)
	_ = mayCall("codexsup.join", `$THREAD`, admins)
	_ = mayCall("codexsup.join.events", `$THREAD`, admins)
)

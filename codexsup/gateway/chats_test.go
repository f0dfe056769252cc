package gateway

var _ = []bool{
	mayCall("codexsup.chat", "$CHAT", readers), mayCall("codexsup.chats.watch", "", readers), mayCall("codexsup.history.page", "$CHAT", readers),
	mayCall("codexsup.image", `$CHAT,"id":"none"`, readers), mayCall("codexsup.stop", "$CHAT", writers), mayCall("codexsup.close", `"sessionKey":"none"`, writers),
}

// Package controlui is the operator's web UI: what waits, search, transcripts,
// Chats, token use and nodes, as an [net/http.Handler] that mounts under any prefix.
//
// Pages are rendered here and load nothing from elsewhere. Each open tab holds
// one WebSocket, over which it is sent the parts of its page that changed.
//
// The package decides who is signed in and nothing else. What may be done to a
// thread or a Chat is for the [codexsup.Service] that it was given to say.
package controlui

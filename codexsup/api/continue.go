package api

// ContinueOptions adjust how a thread is continued.
type ContinueOptions struct {
	// Fresh makes a new Chat from the source as it is now, and keeps the old one.
	Fresh bool `json:"fresh,omitzero"`
	// Cwd is where the Chat works, in place of the source's folder. It also
	// repoints a Chat that exists.
	Cwd string `json:"cwd,omitzero"`
	// AllowProviderChange is as in [ChatPatch].
	AllowProviderChange bool `json:"allowProviderChange,omitzero"`
}

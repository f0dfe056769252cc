package wire

import (
	"runtime"

	"github.com/codexsup/go-sdk/internal/version"
)

// Protocol is the one version that is spoken.
const Protocol = 4

// The roles of a connection.
const (
	RoleOperator = "operator"
	RoleNode     = "node"
)

// The methods and events of the connection itself.
const (
	EventChallenge = "connect.challenge"
	MethodConnect  = "connect"
	EventTick      = "tick"
	// MethodCancel gives up a request. Only this SDK's Gateway has it.
	MethodCancel = "codexsup.cancel"
)

// Challenge is the server's first word.
type Challenge struct {
	Nonce string `json:"nonce"`
	// Time is in Unix milliseconds.
	Time int64 `json:"ts"`
}

// Cancel is the params of [MethodCancel].
type Cancel struct {
	ID string `json:"id"`
}

// Connect is the params of a connection's first request.
type Connect struct {
	MinProtocol int        `json:"minProtocol"`
	MaxProtocol int        `json:"maxProtocol"`
	Role        string     `json:"role"`
	Scopes      []string   `json:"scopes"`
	Client      ClientInfo `json:"client"`
	Caps        []string   `json:"caps,omitempty"`
	Commands    []string   `json:"commands,omitempty"`
	Auth        Auth       `json:"auth,omitzero"`
	Device      *Device    `json:"device,omitzero"`
}

// ClientInfo is what a client says of itself.
type ClientInfo struct {
	ID           string `json:"id"`
	Mode         string `json:"mode"`
	Version      string `json:"version"`
	Platform     string `json:"platform"`
	DeviceFamily string `json:"deviceFamily,omitzero"`
	DisplayName  string `json:"displayName,omitzero"`
}

// describe uses only words that OpenClaw knows: it refuses any other client
// name, and gives a node on any other platform no Codex commands.
func describe(role, displayName string) ClientInfo {
	info := ClientInfo{ID: "cli", Mode: "cli", Version: version.Number, Platform: "linux", DeviceFamily: "Linux", DisplayName: displayName}
	if role == RoleNode {
		info.ID, info.Mode = "node-host", "node"
	}
	switch runtime.GOOS {
	case "darwin":
		info.Platform, info.DeviceFamily = "macos", "Mac"
	case "windows":
		info.Platform, info.DeviceFamily = "windows", "Windows"
	}
	return info
}

// Auth holds a client's credentials.
type Auth struct {
	Token          string `json:"token,omitzero"`
	Password       string `json:"password,omitzero"`
	DeviceToken    string `json:"deviceToken,omitzero"`
	BootstrapToken string `json:"bootstrapToken,omitzero"`
}

// Hello is the reply to an accepted [Connect].
type Hello struct {
	Type     string   `json:"type"`
	Protocol int      `json:"protocol"`
	Server   Server   `json:"server"`
	Features Features `json:"features"`
	Snapshot Snapshot `json:"snapshot"`
	Auth     Grant    `json:"auth"`
	Policy   Policy   `json:"policy"`
}

// Server names the Gateway and the connection.
type Server struct {
	Version string `json:"version"`
	ConnID  string `json:"connId"`
}

// Features lists what a Gateway has.
type Features struct {
	Methods []string `json:"methods"`
	Events  []string `json:"events"`
}

// Snapshot is the state that OpenClaw's schema requires in a [Hello].
type Snapshot struct {
	Presence     []struct{} `json:"presence"`
	Health       struct{}   `json:"health"`
	StateVersion struct {
		Presence int `json:"presence"`
		Health   int `json:"health"`
	} `json:"stateVersion"`
	UptimeMs int64 `json:"uptimeMs"`
}

// Grant is what a connection may do.
type Grant struct {
	Role   string   `json:"role"`
	Scopes []string `json:"scopes"`
	// DeviceToken lets this device in again, in this role, with no other token.
	DeviceToken string `json:"deviceToken,omitzero"`
}

// Policy is a Gateway's bounds.
type Policy struct {
	MaxPayload       int   `json:"maxPayload"`
	MaxBufferedBytes int   `json:"maxBufferedBytes"`
	TickIntervalMs   int64 `json:"tickIntervalMs"`
}

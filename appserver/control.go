package appserver

import "path/filepath"

// ControlSocket is where the shared daemon of a Codex home listens, if it has
// one. Codex's terminal runs its threads there.
func ControlSocket(home string) string {
	return filepath.Join(home, "app-server-control", "app-server-control.sock")
}

package appserver

import (
	"bytes"
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// builtInProfiles names the permission profile that stands for each sandbox mode.
var builtInProfiles = map[string]string{
	SandboxReadOnly:       ":read-only",
	SandboxWorkspaceWrite: ":workspace",
	SandboxFullAccess:     ":danger-full-access",
}

func profileNamed(name string) SandboxPolicy {
	for _, builtIn := range []string{PolicyReadOnly, PolicyWorkspaceWrite, PolicyFullAccess} {
		if sandbox := (SandboxPolicy{Type: builtIn, Profile: name}); builtInProfiles[sandbox.Mode()] == name {
			return sandbox
		}
	}
	return SandboxPolicy{Type: PolicyProfile, Profile: name}
}

// reach orders sandboxes by what they let a command change.
type reach int

const (
	reachNothing   reach = iota
	reachWorkspace       // the working folder and temporary files
	reachFurther         // other folders or the network too, but still within a sandbox
	reachAll
)

func reachOfMode(mode string) reach {
	switch mode {
	case SandboxReadOnly:
		return reachNothing
	case SandboxWorkspaceWrite:
		return reachWorkspace
	}
	return reachAll
}

// profiles are the permission profiles that the user's configuration defines.
type profiles map[string]struct {
	Extends string               `json:"extends"`
	Files   map[string]jsonx.Raw `json:"filesystem"`
	Roots   map[string]bool      `json:"workspace_roots"`
	Network struct {
		Enabled bool `json:"enabled"`
	} `json:"network"`
}

// reachOf errs on the wide side: it takes no notice of what a profile forbids,
// and a profile that the machine's administrator defines cannot be read.
func (p profiles) reachOf(name string) (widest reach) {
	for depth := 0; name != ""; depth, name = depth+1, p[name].Extends {
		if builtIn := profileNamed(name); builtIn.Type != PolicyProfile {
			return max(widest, reachOfMode(builtIn.Mode()))
		}
		profile, known := p[name]
		if !known || depth > len(p) {
			return max(widest, reachFurther)
		}
		if profile.Network.Enabled || len(profile.Roots) > 0 {
			widest = max(widest, reachFurther)
		}
		for path, access := range profile.Files {
			switch {
			case !bytes.Contains(access, []byte(`"write"`)):
			case path == ":root" || path == "/":
				widest = reachAll
			case slices.Contains([]string{":workspace_roots", ":project_roots", ":tmpdir", ":slash_tmp"}, path):
				widest = max(widest, reachWorkspace)
			default:
				widest = max(widest, reachFurther)
			}
		}
	}
	return widest
}

package agenttools

import (
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/toolinput"
)

// checkMembers refuses a member that the action would ignore.
func checkMembers(in toolinput.Threads, takes []string) error {
	given, err := jsonx.Marshal(in)
	for name := range jsonx.Scan(given).Members() {
		if name := string(name); name != "action" && !slices.Contains(takes, name) {
			return api.ErrInvalidArgument.Errorf("%s takes no %s; it takes %q", in.Action, name, takes)
		}
	}
	return err
}

func countInput(name string, given *int, fallback, most int) (int, error) {
	switch {
	case given == nil:
		return fallback, nil
	case *given < 1 || *given > most:
		return 0, api.ErrInvalidArgument.Errorf("%s is %d, and must be from 1 to %d", name, *given, most)
	}
	return *given, nil
}

func threadInput(given string) (string, error) {
	if id, _ := target.ThreadID(given); target.Whole.MatchString(id) {
		return id, nil
	}
	return "", api.ErrInvalidArgument.Errorf("thread_id %.80q is not a whole thread id; take one from a list of threads", given)
}

package transfer

import (
	"errors"
	"io/fs"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/internal/threadfile"
	"github.com/codexsup/go-sdk/rollout"
)

func errNoRoom(cause error) *api.Error {
	return api.ErrUnavailable.Errorf("a temporary file cannot be used; check the space in the temporary folder and the state folder").Because(cause)
}

// sourceError puts a failure to read a thread's rollouts into words.
func sourceError(err error, thread string) *api.Error {
	switch {
	case errors.As(err, new(*api.Error)), explain.Cancelled(err):
		return api.AsError(err)
	case errors.Is(err, threadfile.ErrEmpty):
		return api.ErrIneligible.Errorf("its rollout holds no message, so there is nothing to carry over; if it should, only a backup can bring that back")
	case errors.Is(err, threadfile.ErrMissingHistory):
		return api.ErrIneligible.Errorf("%v; restore that file, or rescue the thread to keep what is left", err).Then(api.StepRescue, thread)
	case errors.Is(err, threadfile.ErrTooLarge):
		return api.ErrTooLarge.Errorf("%v; rescue the thread, which shrinks it, and take the result", err).Then(api.StepRescue, thread)
	case errors.Is(err, rollout.ErrNotFound):
		return api.ErrNotFound.Errorf("%v", err)
	case errors.As(err, new(*fs.PathError)):
		return errNoRoom(err)
	}
	// No other error of package rollout names a path.
	return api.ErrUnavailable.Errorf("%v", err).Then(api.StepDiagnose, thread)
}

// fileError puts a failure to read an exported file into words.
func fileError(err error) *api.Error {
	switch {
	case errors.As(err, new(*api.Error)), explain.Cancelled(err):
		return api.AsError(err)
	case errors.Is(err, threadfile.ErrNotExport):
		return api.ErrInvalidArgument.Errorf("%v; a rollout cannot be taken as it is, so export its thread first", err)
	case errors.Is(err, threadfile.ErrDamaged), errors.Is(err, threadfile.ErrEmpty):
		return api.ErrInvalidArgument.Errorf("%v; export the thread again", err)
	case errors.Is(err, threadfile.ErrVersion):
		return api.ErrUnsupportedVersion.Errorf("%v; update codexsup here", err)
	case errors.Is(err, threadfile.ErrTooLarge):
		return api.ErrTooLarge.Errorf("%v; rescue the thread at its source, which shrinks it, and export the result", err)
	}
	return api.ErrUnavailable.Errorf("it cannot be read, or the temporary folder has no room for it").Because(err)
}

func repairs(notes []threadfile.Note) []api.Repair {
	all := make([]api.Repair, len(notes))
	for i, note := range notes {
		all[i] = api.Repair(note)
	}
	return all
}

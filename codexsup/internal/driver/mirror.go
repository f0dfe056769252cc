package driver

import (
	"cmp"
	"fmt"
	"iter"
	"os"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/said"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/rollout"
)

// mirrored is a source as it was read for a Chat.
type mirrored struct {
	rows       []store.Message
	origin     store.Origin
	limit      store.Policy
	title, cwd string
}

// withTrueStatus gives the newest turn as in progress exactly if it still runs.
// One that seems to have died is read again: its process may have finished it
// and left between the read and the look at the lock.
func (o *operation) withTrueStatus(thread string, all iter.Seq2[appserver.Turn, error]) iter.Seq2[appserver.Turn, error] {
	return func(yield func(appserver.Turn, error) bool) {
		read := func(trusted bool) (done bool) {
			newest := true
			for turn, err := range all {
				if newest && err == nil && turn.Unfinished() {
					if o.stillRunning(thread, turn) {
						turn.Status = appserver.TurnInProgress
					} else if !trusted {
						return false
					}
				}
				if newest = false; !yield(turn, err) {
					break
				}
			}
			return true
		}
		if !read(false) {
			read(true)
		}
	}
}

// stillRunning reports whether an unfinished turn is so for good reason.
// One that runs in another process reads as interrupted, as does one whose
// process died; only the writer lock tells them apart.
func (o *operation) stillRunning(thread string, turn appserver.Turn) bool {
	if turn.Status != string(api.Interrupted) || o.Lease == nil {
		return true
	}
	if loaded := o.s.Loaded.get(o.place(thread)); loaded != nil && loaded.conn == o.Lease.Conn {
		return false
	}
	if o.seen.ID == thread && o.seen.Status.Type != appserver.StatusNotLoaded {
		return false // this App Server has the thread, and would say inProgress
	}
	state := holder.Of(o.home.Files(o.Lease.Conn), thread)
	// Before a turn is settled the model has waited for quiet, and where no lock
	// can be seen that has to do.
	return state.Held || !state.Known && o.Chat.Running() == ""
}

// turnsOf reads the effect's thread, newest turn first.
func (o *operation) turnsOf(e model.Effect, firstPage int) iter.Seq2[appserver.Turn, error] {
	if e.Route.Host != "" && e.Route.Remote() {
		return o.withTrueStatus(e.Thread, o.turnsOnNode(e, firstPage))
	}
	return o.withTrueStatus(e.Thread, homes.TurnsBack(o.ctx, o.Lease.Conn, e.Thread, firstPage))
}

// readMirror reads the newest turns of the thread that was last inspected.
func (o *operation) readMirror(e model.Effect) model.Result {
	var (
		builder mirror.Builder
		result  model.Result
		// newer counts the messages after the mirror's end, and offered those before it.
		count, newer, offered int
	)
	read := &mirrored{title: o.seen.Name, cwd: o.seen.Cwd, origin: store.Origin{Path: o.seen.Path, Stamp: stampOf(o.seen.Path)}}
	cutting, full := e.Turn != "", false
	for turn, err := range o.turnsOf(e, homes.NativePage) {
		if err != nil {
			return misread(e, err)
		}
		messages := mirror.Visible(turn)
		if count++; cutting || count == 1 && turn.Status == appserver.TurnInProgress {
			if turn.ID == e.Turn {
				cutting, result.Opener = false, openerOf(messages)
			}
			// The turn may end with its process, which changes no file.
			newer, read.origin.Stamp = newer+len(messages), ""
			continue
		}
		result.Marker, offered = cmp.Or(result.Marker, turn.ID), offered+len(messages)
		if full || builder.Add(turn) {
			continue
		}
		// The rollout is far quicker to count than Codex is to page.
		full = true
		if total, known := o.countMessages(e); known || o.Req.Verb == model.Rebind {
			offered = max(offered, total-newer)
			break
		}
	}
	if count == 0 && homes.LacksHistory(o.seen) && o.Req.Verb == model.Continue {
		return failure(explain.NoHistory(e.Thread))
	}
	for _, m := range builder.Messages() {
		read.rows = append(read.rows, store.Message{
			Role: m.Role, Text: m.Text, Time: m.Time * 1000, Imported: true,
			Turn: m.Turn, Item: m.Item, Steered: m.Steered, Status: m.Status, Failure: o.scrub(m.Failure),
		})
	}
	read.origin.Turn, read.origin.LeftOut = result.Marker, offered-len(read.rows)
	if err := o.readSettings(e.Thread, read); err != nil {
		return failure(err)
	}
	result.Content, result.Selection = read, read.origin.Selection
	return result
}

func openerOf(messages []mirror.Message) model.Opener {
	if len(messages) == 0 || messages[0].Role != mirror.User || messages[0].Steered {
		return model.Opener{}
	}
	return model.Opener{Item: messages[0].Item, Send: messages[0].ClientID}
}

// seenFile is the rollout of the thread that was last read, where it can be seen.
func (o *operation) seenFile(thread string) (rollout.File, bool) {
	if o.Lease == nil {
		return rollout.File{}, false
	}
	file := rollout.File{Home: o.home.Files(o.Lease.Conn), Path: o.seen.Path, ThreadID: thread}
	return file, file.Home != "" && file.Path != ""
}

func (o *operation) countMessages(e model.Effect) (total int, known bool) {
	file, visible := o.seenFile(e.Thread)
	if !visible || o.Req.Verb == model.Rebind {
		return 0, false
	}
	total, err := said.CountMessages(o.ctx, file)
	return total, err == nil
}

// readSettings adds what the source last ran on and under.
func (o *operation) readSettings(thread string, read *mirrored) (err error) {
	read.origin.Selection = model.Selection{Model: o.seen.Model, Provider: o.seen.ModelProvider}
	file, visible := o.seenFile(thread)
	switch mode := cmp.Or(o.Chat.Mode, o.Req.Mode); {
	case o.Req.Verb == model.Rebind, o.Lease == nil:
		return nil
	case !visible && mode == model.Full && o.Req.Verb == model.Continue:
		return explain.NoFiles()
	case !visible:
		// A branch learns its limit from the probe, which the other modes do not make.
		if mode != "" {
			read.limit = unknownLimit
		}
		return nil
	}
	// Codex's index may lag behind a thread that has changed its model.
	if last, err := rollout.Observe(o.ctx, file); err == nil {
		read.origin.Selection = model.Selection{Model: last.Model, Provider: last.Provider}
	}
	read.limit, err = sourceLimit(o.ctx, file)
	return err
}

// stampOf changes whenever the file does, and is empty if it is not there.
func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil && path != "" {
		info, err = os.Stat(path + ".zst")
	}
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// unchanged reports whether the source's rollout is as it was. A revert leaves it
// so, and is noticed only by asking Codex for the path.
func unchanged(origin store.Origin) bool {
	return origin.Stamp != "" && origin.Stamp == stampOf(origin.Path)
}

func (o *operation) readSource(e model.Effect) model.Result {
	origin := o.Chat.Origin
	same := model.Result{Selection: origin.Selection}
	if o.Req.Verb == model.Sync && unchanged(origin) {
		return same
	}
	if e.Route.Host != "" {
		if err := o.use(e.Route, reader); err != nil {
			return failure(err)
		}
	}
	seen := o.look(e)
	switch {
	case seen.Err != nil || seen.Seen.Missing || seen.Seen.Archived:
		return seen
	case o.seen.Path == origin.Path && unchanged(origin), o.Req.Cut && origin.Provider != "":
		return same
	}
	result := o.readMirror(e)
	read, ok := result.Content.(*mirrored)
	if !ok {
		return result
	}
	// Codex shows no turns of a rollout that has lost its index, and the mirror is then all there is.
	if len(read.rows) == 0 && origin.Turn != "" && !reverted(o.seen) {
		return same
	}
	result.Changed = read.origin != origin
	if limit := o.Chat.Limit; read.limit != limit && o.Req.Verb.Traits().Plans {
		o.Chat.Limit = read.limit
		if o.plan.policy, result.Err = o.choosePolicy(o.plan.user); result.Err != nil {
			return failure(result.Err)
		}
	}
	return result
}

// reverted reports whether Codex has ever taken turns out of the thread.
func reverted(thread appserver.Thread) bool {
	id, file := rollout.IDsInName(thread.Path)
	return id != file
}

func (o *operation) scrub(text string) string {
	if o.Lease == nil {
		return explain.Scrub(text, "")
	}
	// An App Server that we did not start has a home of its own choosing.
	return explain.Scrub(text, o.Lease.Info().CodexHome)
}

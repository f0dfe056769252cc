package driver

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
)

// operation is the one driver of package model. It performs each effect, and
// keeps the text that the model only names.
type operation struct {
	Req   model.Request
	Agent *homes.Agent
	// Chat and Child are the records that the model last read or wrote under
	// Req.Key and Req.Child.
	Chat, Child store.Chat
	Given
	// Verdict is the model's, once the operation has run.
	Verdict model.Verdict

	s *Driver
	// ctx is the caller's until a turn has started.
	ctx context.Context
	connection
	plan plan
	// run is the operation's turn, if it has one.
	run *run
	// visit is set for an operation on a turn of Codex's daemon.
	visit *visit
	// ranOn is the model of the Chat's turn before that one.
	ranOn      model.Selection
	pausedGoal bool
	importing  *importing
	// waitedInVain spares a second wait for a thread that another Codex keeps.
	waitedInVain bool
}

// Given is what a caller hands an operation beside the model's request.
type Given struct {
	// Input is the message to send.
	Input api.Input
	// NewDetails are those of a Chat that the operation adds, and Change is what
	// [model.Details] does.
	NewDetails store.Details
	Change     func(*store.Details)
	// MayAdd, if set, can refuse to add a Chat, in the transaction that would.
	MayAdd func(store.Reader) error
	// LastUsed, if set, is the UpdatedAt that a Chat must still have to be removed.
	LastUsed int64
	// Name is a thread's new title.
	Name string
}

// NewOperation prepares a request of a caller who has the write scope.
func (s *Driver) NewOperation(ctx context.Context, a *homes.Agent, req model.Request) *operation {
	req.Agent, req.Sandboxed = a.Name, a.Harness.Sandboxed
	req.Admin, req.Supervision = s.Caller.Can(api.ScopeAdmin), s.Homes.Current().Supervision != api.Off
	return &operation{s: s, ctx: ctx, Req: req, Agent: a}
}

// OnThread prepares an operation on a thread that no Chat need have.
func (s *Driver) OnThread(ctx context.Context, verb model.Verb, t target.Target) *operation {
	return s.NewOperation(ctx, t.Agent, model.Request{Verb: verb, Route: t.Route(), Thread: t.Thread})
}

// OnChat prepares an operation on an existing Chat.
func (s *Driver) OnChat(ctx context.Context, scope api.Scope, verb model.Verb, key string) (*operation, error) {
	if err := s.Caller.Require(scope); err != nil {
		return nil, err
	}
	return s.onChat(ctx, verb, key)
}

func (s *Driver) onChat(ctx context.Context, verb model.Verb, key string) (*operation, error) {
	chat, err := s.Store.Chat(ctx, key)
	if err != nil {
		return nil, err
	}
	if verb != model.Adopt && s.adopt(chat) {
		if chat, err = s.Store.Chat(ctx, key); err != nil {
			return nil, err
		}
	}
	setup := s.Homes.Current()
	a, err := setup.Agent(chat.Agent)
	if err != nil && verb.Traits().LetsGo {
		a, err = setup.Agent(api.MainAgent)
	}
	if err != nil {
		obstacle, _ := s.Inspector().Obstacle(chat)
		return nil, cmp.Or(obstacle, api.AsError(err))
	}
	o := s.NewOperation(ctx, a, model.Request{Verb: verb, Key: key, Cut: chat.Parent != "", Allowed: chat.Allowed, Tools: chat.Tools})
	o.Chat, o.Req.Owned = chat, s.Nodes.Owns(chat.Route)
	return o, nil
}

// ErrStored is the verdict on a Send whose message the log has, and whose turn
// is another operation's: it was queued, or its key has been used.
var ErrStored = errors.New("the message is stored")

// Run drives the operation to its end. Its claims are gone when it returns.
func (o *operation) Run() error {
	owner, release, err := o.s.newOwner()
	if err != nil {
		return err
	}
	defer release()
	return o.runAs(owner)
}

// newOwner also admits the owner's work, for which Close then waits.
func (s *Driver) newOwner() (owner string, release func(), err error) {
	leave, err := s.Life.Enter()
	if err != nil {
		return "", nil, err
	}
	owner, end, err := s.Store.NewOwner()
	if err != nil {
		leave()
		return "", nil, explain.Store(err)
	}
	return owner, sync.OnceFunc(func() {
		end()
		leave()
	}), nil
}

func (o *operation) runAs(owner string) error {
	defer o.disconnect()
	ctx, cancel := syncx.Until(o.ctx, o.s.Life.Open)
	defer cancel()
	o.ctx, o.Req.Owner = ctx, owner
	o.askForThread()

	op, effect := model.Begin(o.Req)
	var last *ledger
	for effect.Kind != model.Done {
		o.s.Life.Log.Debug("effect", "op", owner, "verb", o.Req.Verb, "chat", o.Req.Key, "kind", effect.Kind, "thread", effect.Thread)
		switch effect.Kind {
		case model.Transact:
			last = &ledger{o: o}
			op, effect = last.transact(op)
		case model.Pause:
			op, effect = op.Step(failure(last.awaitChange()))
		default:
			op, effect = op.Step(effects[effect.Kind](o, effect))
		}
	}
	o.Verdict = op.Verdict()
	return o.explain(o.Verdict)
}

var effects map[model.Kind]func(*operation, model.Effect) model.Result

// The table is filled here because some effects start operations of their own.
func init() {
	effects = map[model.Kind]func(*operation, model.Effect) model.Result{
		model.Connect:      (*operation).connect,
		model.ConnectAlone: (*operation).connectAlone,
		model.Retire:       (*operation).retire,

		model.Inspect:         (*operation).inspect,
		model.AwaitQuiet:      (*operation).awaitQuiet,
		model.AwaitUnlock:     (*operation).awaitUnlock,
		model.ListDescendants: (*operation).listDescendants,
		model.ReadMirror:      (*operation).readMirror,
		model.ReadSource:      (*operation).readSource,
		model.ReadTail:        (*operation).readTail,
		model.Observe:         (*operation).observe,
		model.ReadBack:        (*operation).readBack,
		model.ReadGoal:        (*operation).readGoal,
		model.FindTurn:        (*operation).findTurn,
		model.FindCopy:        (*operation).findCopy,
		model.FindLoaded:      (*operation).findLoaded,

		model.Probe:        (*operation).fork,
		model.ForkThread:   (*operation).fork,
		model.ForkSide:     (*operation).fork,
		model.ForkWhole:    (*operation).forkWhole,
		model.ForkFile:     (*operation).forkFile,
		model.Start:        (*operation).startThread,
		model.StartSide:    (*operation).startThread,
		model.Resume:       (*operation).resume,
		model.Unsubscribe:  (*operation).unsubscribe,
		model.InjectMirror: (*operation).injectMirror,
		model.Refresh:      (*operation).refresh,

		model.ArchiveThread:   (*operation).archive,
		model.UnarchiveThread: (*operation).unarchive,
		model.RenameThread:    (*operation).rename,
		model.NameCopy:        (*operation).nameCopy,
		model.DeleteThread:    (*operation).deleteThread,

		model.StartTurn:     (*operation).startTurn,
		model.CompactThread: (*operation).compact,
		model.RunOnNode:     (*operation).runOnNode,
		model.ExecTurn:      (*operation).execTurn,
		model.AwaitTurn:     (*operation).awaitTurn,
		model.Reply:         (*operation).sendReply,
		model.SteerTurn:     (*operation).steer,
		model.InterruptTurn: (*operation).interrupt,
		model.PauseGoal:     (*operation).pauseGoal,
		model.EndCommands:   (*operation).endCommands,

		model.Visit:           (*operation).visitDaemon,
		model.FindRunning:     (*operation).findRunning,
		model.Rejoin:          (*operation).rejoin,
		model.Listen:          (*operation).listen,
		model.FindRequest:     (*operation).findRequest,
		model.ReplyJoined:     (*operation).replyJoined,
		model.AwaitSettled:    (*operation).awaitSettled,
		model.InterruptJoined: (*operation).interruptJoined,
	}
}

// failure is the result of a read or a wait, which is accepted if err is nil.
func failure(err error) model.Result {
	if err == nil {
		return model.Result{}
	}
	return model.Result{Outcome: model.Refused, Err: err}
}

func notSent(err error) model.Result { return model.Result{Outcome: model.NotSent, Err: err} }

// misread is the result of a native read of the effect's thread that failed.
func misread(e model.Effect, err error) model.Result { return failure(explain.Native(err, e.Thread)) }

var outcomes = map[appserver.Outcome]model.Outcome{
	appserver.Accepted: model.Accepted, appserver.Refused: model.Refused,
	appserver.NotSent: model.NotSent, appserver.Uncertain: model.Uncertain,
}

// wrote is the result of a native write.
func (o *operation) wrote(e model.Effect, err error) model.Result {
	if err == nil {
		return model.Result{}
	}
	if errors.Is(err, appserver.ErrClosed) && appserver.OutcomeOf(err) == appserver.NotSent {
		// The same as when the fence is first to see that the connection is gone.
		return notSent(explain.Superseded())
	}
	if errors.Is(err, appserver.ErrHeld) && o.home != nil && o.Lease != nil {
		o.heldElsewhere(e.Thread)
	}
	return model.Result{Outcome: outcomes[appserver.OutcomeOf(err)], Err: explain.Native(err, e.Thread)}
}

func (o *operation) explain(v model.Verdict) error {
	var e *api.Error
	switch v.Reason {
	case "":
		return nil
	case model.Repeated, model.Enqueued:
		return ErrStored
	case model.Failed:
		e = o.blameObstacle(api.AsError(v.Err))
	case model.Uncertain:
		e = explain.Uncertain(v.Err)
	default:
		e = explain.Verdict(v, o.Chat.Chat)
	}
	if h := o.holder; h != nil && (e.Is(api.ErrHeldElsewhere) || e.Is(api.ErrDescendantActive)) {
		e = e.Errorf("%s (it is held by %s, process %d)", e.Message, h.Program, h.PID)
		e.HeldBy = h
	}
	return e
}

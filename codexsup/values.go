package codexsup

import (
	"iter"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
)

// ArchiveOptions adjust [Supervisor.Archive].
type ArchiveOptions = api.ArchiveOptions

// Archived names what an archive moved, or in a dry run would move.
type Archived = api.Archived

// Scope is a right that a caller holds.
type Scope = api.Scope

// The scopes.
const (
	ScopeRead    = api.ScopeRead
	ScopeWrite   = api.ScopeWrite
	ScopeAdmin   = api.ScopeAdmin
	ScopePairing = api.ScopePairing
)

// Caller is someone whom the owner serves.
type Caller = api.Caller

// Change is one step of a [Supervisor.Watch].
type Change = api.Change

// ChangeType is the kind of a [Change].
type ChangeType = api.ChangeType

// The kinds of change.
const (
	ChangeReady   = api.ChangeReady
	ChangeAdded   = api.ChangeAdded
	ChangeChanged = api.ChangeChanged
	ChangeRemoved = api.ChangeRemoved
	ChangeResync  = api.ChangeResync
)

// Chat describes a conversation that the Supervisor keeps.
type Chat = api.Chat

// History is a Chat with its messages, oldest first.
type History = api.History

// Message is one visible message of a Chat.
type Message = api.Message

// Handoff is how to carry on in Codex itself after [Supervisor.Release].
type Handoff = api.Handoff

// ChatOptions describe an ordinary Chat, which runs on its agent's own Codex home and has no model
// lock.
type ChatOptions = api.ChatOptions

// ChatPatch changes the members that are not nil.
type ChatPatch = api.ChatPatch

// Diagnosis is what [Supervisor.Diagnose] found.
type Diagnosis = api.Diagnosis

// Finding is the result of one check.
type Finding = api.Finding

// Severity grades a [Finding].
type Severity = api.Severity

// The grades.
const (
	SeverityOK      = api.SeverityOK
	SeverityWarning = api.SeverityWarning
	SeverityError   = api.SeverityError
)

// Entry is a native item in the form in which a person reads it.
type Entry = api.Entry

// Describe makes an Entry of any item. One that it cannot read keeps its type.
func Describe(item appserver.Item) Entry { return api.Describe(item) }

// Code is the stable name of a kind of failure.
type Code = api.Code

// Error is every refusal and failure.
type Error = api.Error

// The kinds of failure, for errors.Is.
var (
	ErrInvalidArgument      = api.ErrInvalidArgument
	ErrNotFound             = api.ErrNotFound
	ErrIneligible           = api.ErrIneligible
	ErrConfirmationRequired = api.ErrConfirmationRequired
	ErrThreadActive         = api.ErrThreadActive
	ErrThreadError          = api.ErrThreadError
	ErrBranchPending        = api.ErrBranchPending
	ErrDescendantActive     = api.ErrDescendantActive
	ErrHeldElsewhere        = api.ErrHeldElsewhere
	ErrRemoteArchive        = api.ErrRemoteArchive
	ErrProviderChange       = api.ErrProviderChange
	ErrChatLocked           = api.ErrChatLocked
	ErrChatBusy             = api.ErrChatBusy
	ErrSupervisionDisabled  = api.ErrSupervisionDisabled
	ErrCatalogDisabled      = api.ErrCatalogDisabled
	ErrForbidden            = api.ErrForbidden
	ErrTooLarge             = api.ErrTooLarge
	ErrUnavailable          = api.ErrUnavailable
	ErrUnsupportedVersion   = api.ErrUnsupportedVersion
	ErrUncertain            = api.ErrUncertain
	ErrTurnFailed           = api.ErrTurnFailed
)

// AsError returns the *Error in err. Any other error becomes [ErrUnavailable]
// with a Message that gives nothing away.
func AsError(err error) *Error { return api.AsError(err) }

// Event is one step of a turn.
type Event = api.Event

// Finish reads a turn's events to their end, and returns what [Turn.Wait] does.
func Finish(events iter.Seq2[Event, error]) (Result, error) { return api.Finish(events) }

// EventType is the kind of an [Event].
type EventType = api.EventType

// The kinds of event.
const (
	EventStarted  = api.EventStarted
	EventDelta    = api.EventDelta
	EventItem     = api.EventItem
	EventRequest  = api.EventRequest
	EventResolved = api.EventResolved
	EventNotice   = api.EventNotice
	EventDone     = api.EventDone
)

// Fleet reaches paired nodes.
type Fleet = api.Fleet

// Node is a paired machine.
type Node = api.Node

// Invocation is one command for a node.
type Invocation = api.Invocation

// NodeError is a node's own answer that a command failed.
type NodeError = api.NodeError

// ErrNotInvoked means that a command did not reach its node, so that trying
// again cannot run it twice.
var ErrNotInvoked = api.ErrNotInvoked

// JSON is an encoded JSON value.
type JSON = api.JSON

// ShortID is the end of a thread id, which is its random part. A [Ref] takes
// it for the whole id, unless it could mean two threads.
func ShortID(threadID string) string { return api.ShortID(threadID) }

// LocalHost is the id of the Codex home that the supervision connection uses.
const LocalHost = api.LocalHost

// NodeHostPrefix and a paired node's id make that node's host id.
const NodeHostPrefix = api.NodeHostPrefix

// MainAgent always exists, and is the agent when none is named.
const MainAgent = api.MainAgent

// Ref names a thread.
type Ref = api.Ref

// Request is a turn's question to a person.
type Request = api.Request

// RequestKind is what a [Request] asks for.
type RequestKind = api.RequestKind

// The kinds of request.
const (
	RequestCommand     = api.RequestCommand
	RequestFileChange  = api.RequestFileChange
	RequestPermissions = api.RequestPermissions
	RequestUserInput   = api.RequestUserInput
	RequestElicitation = api.RequestElicitation
)

// Answer settles a [Request].
type Answer = api.Answer

// Decision is the core of an [Answer].
type Decision = api.Decision

// The decisions.
const (
	Accept           = api.Accept
	AcceptForSession = api.AcceptForSession
	Decline          = api.Decline
	Cancel           = api.Cancel
)

// CompareHosts orders hosts for display, with [slices.SortFunc]: [LocalHost],
// the other local homes, and then the nodes, each by label.
func CompareHosts(a, b Host) int { return api.CompareHosts(a, b) }

// MaxPageRows is the largest [Query.Limit].
const MaxPageRows = api.MaxPageRows

// Query selects catalog rows.
type Query = api.Query

// Host is one page of one host's catalog.
type Host = api.Host

// HostError says why a host gave no rows.
type HostError = api.HostError

// Session is a catalog row.
type Session = api.Session

// Activity says whether another process has a thread open.
type Activity = api.Activity

// The values of [Session.Activity].
const (
	ActivityFree    = api.ActivityFree
	ActivityHeld    = api.ActivityHeld
	ActivityUnknown = api.ActivityUnknown
)

// Holder is the process that has a thread's writer lock.
type Holder = api.Holder

// Settings are the switches and connections that an operator configures.
type Settings = api.Settings

// Switch is a setting that can be left unset.
type Switch = api.Switch

// The positions of a Switch.
const (
	Unset = api.Unset
	On    = api.On
	Off   = api.Off
)

// AppServer says how to reach Codex.
type AppServer = api.AppServer

// HomeScope says whose Codex home a connection uses.
type HomeScope = api.HomeScope

// The home scopes.
const (
	UserHome  = api.UserHome
	AgentHome = api.AgentHome
)

// Home is a Codex home to list beside the user's.
type Home = api.Home

// Endpoint is an App Server for the compatibility tools.
type Endpoint = api.Endpoint

// Retention bounds the ordinary Chats that are kept, the least recently used going first.
type Retention = api.Retention

// The names of the agent tools, which are OpenClaw's.
const (
	ToolEndpointProbe    = api.ToolEndpointProbe
	ToolSessionsList     = api.ToolSessionsList
	ToolSessionRead      = api.ToolSessionRead
	ToolSessionSend      = api.ToolSessionSend
	ToolSessionInterrupt = api.ToolSessionInterrupt
	ToolThreads          = api.ToolThreads
)

// ToolRequest is one use of an agent tool.
type ToolRequest = api.ToolRequest

// ToolOptIn stands in for [Settings.Supervision] where that is unset, and may open the two gates.
type ToolOptIn = api.ToolOptIn

const (
	MaxPageTurns       = api.MaxPageTurns
	MaxTranscriptBytes = api.MaxTranscriptBytes
)

// Page selects part of a transcript.
type Page = api.Page

// Transcript is a page of a thread, newest turn first.
type Transcript = api.Transcript

// MaxInput is the longest message in characters, which is Codex's own limit.
const MaxInput = api.MaxInput

// Input is a message to a Chat.
type Input = api.Input

// Turn is a handle on a turn that is running or has run.
type Turn = api.Turn

// Result is how a turn ended.
type Result = api.Result

// Status is the end of a turn.
type Status = api.Status

// The ways in which a turn ends.
const (
	Completed   = api.Completed
	Interrupted = api.Interrupted
	Failed      = api.Failed
)

// SettingError is a mistake in [Settings].
type SettingError = api.SettingError

// PlainName is safe as a folder's name and as part of a Chat's key.
var PlainName = api.PlainName

// ContinueOptions adjust [Supervisor.ContinueWith].
type ContinueOptions = api.ContinueOptions

// Policy is what a Chat's turns may do, in Codex's own words.
type Policy = api.Policy

// TurnEnd is how and when a turn ended.
type TurnEnd = api.TurnEnd

// ChatChange names a Chat that has changed in any way, or is gone.
type ChatChange = api.ChatChange

// HistoryQuery selects a page of a Chat's messages.
type HistoryQuery = api.HistoryQuery

// The bounds of a page of history, and of a message's images.
const (
	MaxPageMessages = api.MaxPageMessages
	MaxShownText    = api.MaxShownText
	MaxImages       = api.MaxImages
	MaxImageBytes   = api.MaxImageBytes
)

// Image is a PNG, JPEG, GIF or WebP picture.
type Image = api.Image

// Cause is what cut a turn short.
type Cause = api.Cause

// The causes.
const (
	CauseStopped  = api.CauseStopped
	CauseShutdown = api.CauseShutdown
	CauseLost     = api.CauseLost
)

// Step is what to do about an error, or about a Chat that cannot run.
type Step = api.Step

// Action is the kind of a [Step].
type Action = api.Action

// The actions.
const (
	StepListThreads   = api.StepListThreads
	StepListChats     = api.StepListChats
	StepListNodes     = api.StepListNodes
	StepConfirm       = api.StepConfirm
	StepDiagnose      = api.StepDiagnose
	StepContinue      = api.StepContinue
	StepUnarchive     = api.StepUnarchive
	StepHistory       = api.StepHistory
	StepSend          = api.StepSend
	StepStop          = api.StepStop
	StepClose         = api.StepClose
	StepSetFolder     = api.StepSetFolder
	StepAllowProvider = api.StepAllowProvider
)

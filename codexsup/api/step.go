package api

// Step is what to do about an error or a Chat that cannot run, in a form from
// which a host can make its own command line or button. The words beside it say
// the same to a person.
type Step struct {
	Action Action `json:"action"`
	// Target is the Chat's key or the thread's id, as the Action says. It is
	// empty where the call itself named it.
	Target string `json:"target,omitzero"`
}

// Action is the kind of a [Step]. More may be added.
type Action string

// The actions.
const (
	StepListThreads Action = "listThreads"
	StepListChats   Action = "listChats"
	StepListNodes   Action = "listNodes"
	// StepConfirm repeats an archive with the word that no other runner uses the thread.
	StepConfirm Action = "confirm"

	// These have a thread as their Target. StepDiagnose may have none.
	StepDiagnose  Action = "diagnose"
	StepContinue  Action = "continue"
	StepUnarchive Action = "unarchive"

	// These have a Chat as their Target.
	StepHistory Action = "history"
	StepSend    Action = "send"
	StepStop    Action = "stop"
	StepClose   Action = "close"
	// StepSetFolder and StepAllowProvider are the members of [ChatPatch].
	StepSetFolder     Action = "setFolder"
	StepAllowProvider Action = "allowProvider"
)

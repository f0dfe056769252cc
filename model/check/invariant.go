package check

// Invariant is a promise of the protocol. docs/protocol.md states each one.
type Invariant string

// The invariants.
const (
	SourceUntouched     Invariant = "SourceUntouched"
	OneChatPerSource    Invariant = "OneChatPerSource"
	OneBinding          Invariant = "OneBinding"
	BoundBeforeTurn     Invariant = "BoundBeforeTurn"
	ProbeReleased       Invariant = "ProbeReleased"
	NativeSelection     Invariant = "NativeSelection"
	ArchiveGate         Invariant = "ArchiveGate"
	FencedWrites        Invariant = "FencedWrites"
	NoReplay            Invariant = "NoReplay"
	RefreshBeforeTurn   Invariant = "RefreshBeforeTurn"
	ExactCompensation   Invariant = "ExactCompensation"
	LockHolds           Invariant = "LockHolds"
	AuthorityFirst      Invariant = "AuthorityFirst"
	NoStuckChat         Invariant = "NoStuckChat"
	NoLostMessage       Invariant = "NoLostMessage"
	TurnsAppearOnce     Invariant = "TurnsAppearOnce"
	ExactCut            Invariant = "ExactCut"
	OneCopy             Invariant = "OneCopy"
	NothingLeftLoaded   Invariant = "NothingLeftLoaded"
	NoUnseenTurn        Invariant = "NoUnseenTurn"
	StopStops           Invariant = "StopStops"
	LeavingStopsNothing Invariant = "LeavingStopsNothing"
	SameProvider        Invariant = "SameProvider"
)

// Invariants lists all that a search checks.
func Invariants() []Invariant {
	return []Invariant{
		SourceUntouched, OneChatPerSource, OneBinding, BoundBeforeTurn, ProbeReleased, NativeSelection,
		ArchiveGate, FencedWrites, NoReplay, RefreshBeforeTurn, ExactCompensation, LockHolds,
		AuthorityFirst, NoStuckChat, NoLostMessage, TurnsAppearOnce, ExactCut, OneCopy, NothingLeftLoaded,
		NoUnseenTurn, StopStops, LeavingStopsNothing, SameProvider,
		JoinsOnlyWhatRuns, AnswersAsShown, OneAnswerWins,
	}
}

// Violation is a broken invariant.
type Violation struct {
	Invariant Invariant
	// What says what happened.
	What string
	// Transcript leads to it, and [Replay] runs it again.
	Transcript string
}

func (v *Violation) Error() string { return "violates " + string(v.Invariant) + ": " + v.What }

// require records the first violation, and returns holds.
func (w *world) require(holds bool, invariant Invariant, otherwise string) bool {
	if !holds && w.violation == nil {
		w.violation = &Violation{Invariant: invariant, What: otherwise}
	}
	return holds
}

package api

// Diagnosis is what [Supervisor.Diagnose] found.
type Diagnosis struct {
	Findings []Finding `json:"findings"`
}

// Finding is the result of one check.
type Finding struct {
	// Check is a stable name, such as "codex", "home" or "store".
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Advice is what to do about a warning or an error.
	Advice string `json:"advice,omitzero"`
	// Next is the step that Advice names, where a host can offer it.
	Next *Step `json:"next,omitzero"`
}

// StepTranscript has a thread as its Target, to read.
const StepTranscript Action = "transcript"

// Severity grades a [Finding].
type Severity string

// The grades.
const (
	SeverityOK      Severity = "ok"
	SeverityWarning Severity = "warning"
	SeverityError   Severity = "error"
)

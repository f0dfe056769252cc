package nodecmd

import (
	"cmp"
	"fmt"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// TurnParams asks for one streamed turn on a thread.
type TurnParams struct {
	ThreadID string `json:"threadId"`
	Prompt   string `json:"prompt"`
	// SourceHomeID is as in [PageParams].
	SourceHomeID string `json:"sourceHomeId,omitzero"`
}

func (p *TurnParams) decode(data []byte) error { return decodeClosed(data, p) }

func (p *TurnParams) check() error {
	return cmp.Or(required("threadId", &p.ThreadID, maxID), checkPrompt(p.Prompt), checkHome(&p.SourceHomeID))
}

// TurnInput is what a Gateway tells a streamed turn: to stop, or the answer to
// one of its requests.
type TurnInput struct {
	Interrupt bool      `json:"interrupt,omitzero"`
	RequestID string    `json:"requestId,omitzero"`
	Answer    jsonx.Raw `json:"answer,omitzero"`
}

func (in *TurnInput) decode(data []byte) error { return decodeClosed(data, in) }

func (in *TurnInput) check() error {
	const room = MaxChunk - 2<<10 // the rest is for the request's id
	switch {
	case in.Interrupt && in.RequestID == "" && in.Answer == nil:
		return nil
	case in.Interrupt || in.Answer.Kind() != '{':
		return invalid("it is neither an interrupt nor an answer")
	case len(in.Answer) > room:
		return fmt.Errorf("%w: an answer for a node is at most %d KiB", ErrTooLarge, room>>10)
	}
	return required("requestId", &in.RequestID, maxID)
}

// TurnEnd is how a streamed turn ended.
type TurnEnd struct {
	ThreadID string `json:"threadId"`
	// Status is completed, interrupted or failed.
	Status string `json:"status"`
	// Failure says why a turn failed.
	Failure string `json:"failure,omitzero"`
}

func (e *TurnEnd) decode(data []byte) error { return jsonx.Unmarshal(data, e) }

func (e *TurnEnd) check() error {
	if e.Status != "completed" && e.Status != "interrupted" && e.Status != "failed" {
		return invalid("status is not how a turn ends")
	}
	e.Failure = fit(e.Failure, maxPath)
	return required("threadId", &e.ThreadID, maxID)
}

package agenttools

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/toolinput"
)

const (
	// pageBudget is the bytes of text on a page. Codex cuts the middle out of a
	// tool's result at about 10 KB, and JSON adds to the text.
	pageBudget = 6 << 10
	// turnOverhead is what a turn costs beside its text.
	turnOverhead = 100
	// olderTurns is how many are read for the page, beside its newest.
	olderTurns = 12
)

type turnText struct {
	TurnID string `json:"turn_id"`
	At     string `json:"at,omitzero"`
	Text   string `json:"text"`
	// NextOffset is where the rest of a turn that fills the page begins.
	NextOffset int `json:"next_offset,omitzero"`
}

type transcriptResult struct {
	ThreadID string `json:"thread_id"`
	Title    string `json:"title,omitzero"`
	// Turns are oldest first.
	Turns []turnText `json:"turns"`
	Older string     `json:"older_turn_id,omitzero"`
	Newer string     `json:"newer_turn_id,omitzero"`
}

// transcript gives one turn, or as much of it as fits, and then the turns before it that fit whole.
func (r *toolRun) transcript(in toolinput.Transcript) (any, error) {
	r.raw = true
	if err := r.allowed(); err != nil {
		return nil, err
	}
	ref := api.Ref{HostID: in.Host, ThreadID: in.ThreadID}
	last, err := r.s.Reader.Transcript(r.ctx, ref, api.Page{Turn: in.TurnID, Limit: 1})
	if err != nil {
		return nil, err
	}
	result := transcriptResult{ThreadID: api.ShortID(last.ThreadID), Title: r.clean(last.Name, maxLabel), Newer: api.ShortTurnID(last.Newer)}
	if len(last.Turns) == 0 {
		return result, nil
	}
	first := r.render(last.Turns[0], in.Output)
	if in.Offset < 0 || in.Offset > 0 && (in.Offset >= len(first.Text) || !utf8.RuneStart(first.Text[in.Offset])) {
		return nil, api.ErrInvalidArgument.Errorf("the offset is not one of this turn's; give its next_offset, with the same turn_id and include_output")
	}
	first.Text = first.Text[in.Offset:]
	end, room := fitting(first.Text, pageBudget)
	if end < len(first.Text) {
		first.Text, first.NextOffset = first.Text[:end], in.Offset+end
	}
	result.Turns = []turnText{first}
	if last.NextCursor == "" {
		return result, nil
	}

	ref.ThreadID = last.ThreadID
	older, err := r.s.Reader.Transcript(r.ctx, ref, api.Page{Cursor: last.NextCursor, Limit: olderTurns})
	if past := api.AsError(err).NextCursor; past != "" {
		older, err = r.s.Reader.Transcript(r.ctx, ref, api.Page{Cursor: past, Limit: 1})
	}
	if errors.Is(err, api.ErrTooLarge) {
		err = nil // No page can show what is left.
	}
	for i, turn := range older.Turns {
		text := r.render(turn, in.Output)
		end, room = fitting(text.Text, room-turnOverhead)
		// The last that was read is held back, to name the page that follows.
		if in.Offset > 0 || end < len(text.Text) || room < 0 || i == len(older.Turns)-1 && older.NextCursor != "" {
			result.Older = text.TurnID
			break
		}
		result.Turns = append(result.Turns, text)
	}
	slices.Reverse(result.Turns)
	return result, err
}

// fitting returns how much of the text takes no more than room once it is in JSON, and the room that is left.
func fitting(text string, room int) (end, left int) {
	for at, r := range text {
		size := utf8.RuneLen(r)
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\t':
			size = len(`\n`)
		case r < ' ':
			size = len(`\u0000`)
		}
		if size > room {
			return at, 0
		}
		room -= size
	}
	return len(text), room
}

// render redacts the whole turn, so that no page can end within a secret.
func (r *toolRun) render(turn appserver.Turn, output bool) turnText {
	var parts []string
	for _, item := range turn.Items {
		switch entry := api.Describe(item); entry.Type {
		case appserver.ItemReasoning:
		case appserver.ItemUserMessage:
			parts = append(parts, "User: "+entry.Text)
		case appserver.ItemAgentMessage, "plan":
			parts = append(parts, "Codex: "+entry.Text)
		default:
			part := "[" + strings.TrimSpace(entry.Type+" "+entry.Status) + "] " + entry.Title
			if entry.Type == appserver.ItemCommand {
				part = "[command " + entry.Status + "] " + api.Script(entry.Title)
			}
			if output {
				part += "\n" + entry.Diff + entry.Text
			}
			parts = append(parts, strings.TrimSpace(part))
		}
	}
	if turn.Status != appserver.TurnCompleted {
		parts = append(parts, "[the turn is not complete: "+turn.Status+"]")
	}
	text := turnText{TurnID: api.ShortTurnID(turn.ID), Text: r.clean(strings.Join(parts, "\n\n"), math.MaxInt)}
	if at := cmp.Or(turn.StartedAt, turn.CompletedAt); at != 0 {
		text.At = moment(at)
	}
	return text
}

package threadfile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

const (
	maxName       = 1024
	maxIdentifier = 256
)

var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"}

// Facts are what travels beside the conversation. Any of them may be unknown.
type Facts struct {
	ThreadID     string        `json:"threadId"`
	Name         string        `json:"name,omitzero"`
	Model        string        `json:"model,omitzero"`
	Provider     string        `json:"provider,omitzero"`
	Effort       string        `json:"effort,omitzero"`
	Instructions *instructions `json:"instructions,omitzero"`
	// Cwd is the thread's last folder. It does not travel.
	Cwd string `json:"-"`
}

// instructions are the base instructions, as a rollout's header has them.
type instructions struct {
	Text string `json:"text"`
	// With this, Codex knows that they are a model's own and swaps them with the model.
	Provenance *struct {
		Type  string `json:"type"`
		Model string `json:"model"`
	} `json:"provenance,omitzero"`
}

// learn takes in a record that is not part of the conversation. The newest wins.
func (f *Facts) learn(record *rollout.Record, file rollout.File) {
	var p struct {
		ID           string        `json:"id"`
		Provider     string        `json:"model_provider"`
		Instructions *instructions `json:"base_instructions"`
		Cwd          string        `json:"cwd"`
		Model        string        `json:"model"`
		Effort       string        `json:"effort"`
		Settings     struct {
			Cwd      string `json:"cwd"`
			Model    string `json:"model"`
			Provider string `json:"model_provider_id"`
			Effort   string `json:"reasoning_effort"`
		} `json:"thread_settings"`
	}
	if jsonx.Unmarshal(record.Payload, &p) != nil {
		return
	}
	switch {
	case record.Kind == kindTurn:
		f.Cwd, f.Model, f.Effort = cmp.Or(p.Cwd, f.Cwd), cmp.Or(p.Model, f.Model), p.Effort
	case record.Event == eventSettings:
		s := p.Settings
		f.Cwd, f.Model, f.Provider, f.Effort = cmp.Or(s.Cwd, f.Cwd), cmp.Or(s.Model, f.Model), cmp.Or(s.Provider, f.Provider), s.Effort
	case record.Kind == kindMeta && p.ID == file.ThreadID: // A legacy fork holds its parent's too.
		f.Cwd, f.Provider, f.Instructions = cmp.Or(p.Cwd, f.Cwd), cmp.Or(p.Provider, f.Provider), cmp.Or(p.Instructions, f.Instructions)
	}
}

// tidy leaves out what Codex would refuse, or a terminal would obey.
func (f *Facts) tidy() {
	name := strings.FieldsFunc(f.Name[:min(len(f.Name), maxName)], unicode.IsControl)
	f.Name = strings.TrimSpace(strings.ToValidUTF8(strings.Join(name, " "), ""))
	for _, word := range []*string{&f.ThreadID, &f.Model, &f.Provider} {
		if len(*word) > maxIdentifier || strings.ContainsFunc(*word, func(c rune) bool { return !unicode.IsPrint(c) || c == unicode.ReplacementChar }) {
			*word = ""
		}
	}
	if !slices.Contains(efforts, f.Effort) {
		f.Effort = ""
	}
	if i := f.Instructions; i != nil && i.Text == "" {
		f.Instructions = nil
	} else if i != nil && i.Provenance != nil && i.Provenance.Type != "model" {
		i.Provenance = nil
	}
}

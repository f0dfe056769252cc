package appserver_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// schema is the part of JSON Schema that says which members exist.
type schema struct {
	Ref                 string `json:"$ref"`
	Enum                []any
	Required            []string
	Properties          map[string]*schema
	Items               *schema
	OneOf, AnyOf, AllOf []*schema
	Definitions         map[string]*schema
	Type                any
}

func (s *schema) UnmarshalJSON(data []byte) error {
	if string(data) == "true" {
		return nil
	}
	type plain schema
	return json.Unmarshal(data, (*plain)(s))
}

// with returns one of an object's choices, given the members that they all share.
func (s schema) with(shared map[string]*schema) *schema {
	if shared != nil {
		own := s.Properties
		s.Properties = maps.Clone(shared)
		maps.Copy(s.Properties, own)
	}
	return &s
}

// admits is stricter than the schema: Codex ignores a misspelt member, so one is a fault here.
func (s *schema) admits(root *schema, value any) bool {
	if s.Ref != "" {
		return root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")].admits(root, value)
	}
	if choices := slices.Concat(s.OneOf, s.AnyOf, s.AllOf); len(choices) > 0 {
		return slices.ContainsFunc(choices, func(choice *schema) bool { return choice.with(s.Properties).admits(root, value) })
	}
	if s.Type == "null" {
		return value == nil
	}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			if s.Properties != nil && (s.Properties[name] == nil || !s.Properties[name].admits(root, member)) {
				return false
			}
		}
		return s.Enum == nil && !slices.ContainsFunc(s.Required, func(name string) bool { return value[name] == nil })
	case []any:
		return s.Items != nil && !slices.ContainsFunc(value, func(element any) bool { return !s.Items.admits(root, element) })
	}
	return s.Properties == nil && (s.Enum == nil || slices.Contains(s.Enum, value))
}

func TestTypesMatchTheSchemaThatCodexPrints(t *testing.T) {
	var requests, notifications *schema
	printed := codextest.NewHome(t).Schema("ClientRequest", "ServerNotification")
	check(json.Unmarshal(printed[0], &requests))
	check(json.Unmarshal(printed[1], &notifications))

	conn := codextest.Dial(t, scripted(func(p peer) {
		var request any
		check(json.Unmarshal(must(json.Marshal(map[string]any{"id": p.ID, "method": p.Method, "params": p.Params})), &request))
		if !requests.admits(requests, request) {
			t.Errorf("Codex does not know %s %s", p.Method, p.Params)
		}
		p.reply(`{"data":[],"thread":{"id":"t"},"turn":{"id":"u"}}`)
	}))
	makeEveryCall(t.Context(), conn)

	for name, members := range map[string]string{
		"Thread": "id sessionId name preview cwd path ephemeral status createdAt updatedAt recencyAt source threadSource " +
			"modelProvider model cliVersion originator gitInfo forkedFromId parentThreadId historyMode",
		"Turn":                              "id status error startedAt completedAt items",
		"TurnError":                         "message additionalDetails codexErrorInfo",
		"ErrorNotification":                 "threadId turnId error willRetry",
		"AgentMessageDeltaNotification":     "threadId turnId itemId delta",
		"ServerRequestResolvedNotification": "threadId requestId",
	} {
		known := slices.Collect(maps.Keys(notifications.Definitions[name].Properties))
		for member := range strings.FieldsSeq(members) {
			if !slices.Contains(known, member) {
				t.Errorf("%s has no member %s", name, member)
			}
		}
	}
}

func makeEveryCall(ctx context.Context, c *appserver.Conn) {
	never := jsonx.Raw(`"never"`)
	overrides := appserver.Overrides{
		Model: "m", ModelProvider: "p", Cwd: "/", Approval: never, Reviewer: "user", Sandbox: appserver.SandboxWorkspaceWrite, Profile: "mine",
		DeveloperInstructions: new(""), Config: map[string]jsonx.Raw{"k": never},
	}
	must(c.ListThreads(ctx, appserver.ListParams{
		Archived: true, Cursor: "c", Limit: 1, SortDirection: "asc", StateDBOnly: true, AncestorThreadID: "t", SourceKinds: []string{"cli"}, SearchTerm: "s", Cwd: "/",
	}))
	must(c.ReadThread(ctx, "t"))
	must(c.ListTurns(ctx, appserver.TurnsParams{ThreadID: "t", Cursor: "c", Limit: 1, Ascending: true}))
	must(c.ReadConfig(ctx, "/"))
	must(c.StartThread(ctx, nil, appserver.StartParams{Overrides: overrides, ThreadSource: "s", Ephemeral: true, DynamicTools: []appserver.ToolSpec{{Name: "n"}}}))
	must(c.ForkThread(ctx, nil, appserver.ForkParams{Overrides: overrides, ThreadID: "t", BeforeTurnID: "u", ThreadSource: "s", Ephemeral: true}))
	must(c.ResumeThread(ctx, nil, appserver.ResumeParams{Overrides: overrides, ThreadID: "t"}))
	for _, sandbox := range []appserver.SandboxPolicy{
		{Type: appserver.PolicyWorkspaceWrite, WritableRoots: []string{"/"}, NetworkAccess: true, ExcludeTmpdirEnvVar: true, ExcludeSlashTmp: true},
		{Type: appserver.PolicyProfile, Profile: "mine"},
	} {
		policy := appserver.Policy{Approval: never, Reviewer: "user", Sandbox: sandbox, Sealed: true}
		must(c.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: "t", Text: "x", Images: []string{"data:"}, Effort: "low", Mode: appserver.Mode{Name: appserver.ModePlan}, ClientID: "k", Cwd: "/", Model: "m", ServiceTier: new("fast"), Policy: policy}))
	}
	check(c.InjectItems(ctx, nil, "t", []appserver.Injected{{Role: "user", Text: "x"}}))
	check(c.SteerTurn(ctx, nil, "t", "u", "x", "k", "data:"))
	must(c.ListBackgroundTerminals(ctx, "t"))
	check(c.TerminateBackgroundTerminal(ctx, nil, "t", "1"))
	must(c.ReadGoal(ctx, "t"))
	check(c.PauseGoal(ctx, nil, "t"))
	must(c.ListQueue(ctx, "t"))
	must(c.AddToQueue(ctx, nil, "t", "x", "k", "data:"))
	must(c.DeleteFromQueue(ctx, nil, "t", "q"))
	must(c.StartQueue(ctx, nil, "t"))
	check(c.DeleteThread(ctx, nil, "t"))
	check(c.InterruptTurn(ctx, nil, "t", "u"))
	must(c.Unsubscribe(ctx, nil, "t"))
	check(c.ArchiveThread(ctx, nil, "t"))
	must(c.UnarchiveThread(ctx, nil, "t"))
	check(c.RenameThread(ctx, nil, "t", "n"))
	check(c.CompactThread(ctx, nil, "t"))
}

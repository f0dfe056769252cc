package appserver_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

func TestATurnReportsItsPlanDiffUsageAndLimits(t *testing.T) {
	home, ctx := codextest.NewHome(t), t.Context()
	home.Configure(codextest.PlanTool)
	s := newSession(t, home.Dial(t), home)
	s.events = s.conn.Subscribe("")
	resets := time.Unix(2_000_000_000, 0)
	home.Model.Enqueue(
		codextest.UpdatePlan(1, "read", "write").WithUsage(100, 40, 7).WithLimit(12, 5*time.Hour, resets),
		codextest.Patch("note.txt", "hi"), codextest.SayInPhase(appserver.PhaseFinalAnswer, "done"),
	)
	must(s.conn.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: s.id, Text: "go", Images: []string{codextest.Image}, Effort: "high"}))
	first := map[string]appserver.Event{}
	var phase string
	s.until(func(e appserver.Event) bool {
		if _, seen := first[e.Method]; !seen {
			first[e.Method] = e
		}
		if e.Request != nil {
			check(e.Request.Accept(ctx, false))
		}
		if e.Item != nil {
			phase = must(e.Item.Detail()).Phase
		}
		return e.Method == appserver.EventTurnCompleted
	})
	if plan := must(first[appserver.EventTurnPlan].Plan()); !slices.Equal(plan.Steps, []appserver.PlanStep{{"read", "completed"}, {"write", "inProgress"}}) {
		t.Errorf("plan: %+v", plan)
	}
	if usage := must(first[appserver.EventTokenUsage].TokenUsage()); usage.Last != (appserver.Tokens{Total: 107, Input: 100, CachedInput: 40, Output: 7}) {
		t.Errorf("usage: %+v", usage)
	}
	if limits := must(first[appserver.EventRateLimits].RateLimits()); *limits.Primary != (appserver.RateWindow{UsedPercent: 12, Minutes: 300, ResetsAt: resets.Unix()}) {
		t.Errorf("limits: %+v", limits.Primary)
	}
	if diff := must(first[appserver.EventTurnDiff].Diff()); !strings.Contains(diff, "+hi") || phase != appserver.PhaseFinalAnswer {
		t.Errorf("diff %q, phase %q", diff, phase)
	}
	if last := home.Model.Last(); len(last.Input[len(last.Input)-1].Images) != 1 || last.Effort != "high" {
		t.Errorf("the model got effort %q and %+v", last.Effort, last.Input[len(last.Input)-1])
	}

	home.Model.Enqueue(codextest.OutOfQuota(resets), codextest.BreakAfter("half"), codextest.ProposePlan("1. Think."))
	s.send("more")
	if _, end := s.finish(); !strings.Contains(end.Error.Message, "usage limit") {
		t.Errorf("out of quota: %+v", end.Error)
	}
	s.send("again")
	if text, end := s.finish(); text != "half" || end.Status != appserver.TurnFailed {
		t.Errorf("a broken stream gave %q and %+v", text, end)
	}
	planned := must(codextest.RunPlanning(ctx, s.conn, s.id, "plan")).Items
	if !slices.ContainsFunc(planned, func(i appserver.Item) bool {
		return i.Type == appserver.ItemPlan && strings.Contains(must(i.Detail()).Text, "Think")
	}) {
		t.Errorf("no plan among %s", planned)
	}
}

func TestAGoalAQueueAndACommandAreEachStopped(t *testing.T) {
	home, ctx := codextest.NewHome(t), t.Context()
	s := newSession(t, home.Dial(t), home)
	held := codextest.Hold(codextest.Say("never"))
	home.Model.Enqueue(codextest.CreateGoal("ship"), codextest.Commands("exec sleep 600", "exec sleep 601"), held.Reply)
	turn := s.send("go")
	for _, r := range []*appserver.Request{s.request(), s.request()} {
		check(r.Accept(ctx, false))
	}
	eventually(t, "both commands run", func() bool { return len(must(s.conn.ListBackgroundTerminals(ctx, s.id))) == 2 })

	dropped := must(s.conn.AddToQueue(ctx, nil, s.id, "dropped", "k1"))
	kept := must(s.conn.AddToQueue(ctx, nil, s.id, "kept", "k2", codextest.Image))
	if !must(s.conn.DeleteFromQueue(ctx, nil, s.id, dropped.ID)) || must(s.conn.DeleteFromQueue(ctx, nil, s.id, dropped.ID)) {
		t.Error("a message is not withdrawn exactly once")
	}
	if goal := must(s.conn.ReadGoal(ctx, s.id)); goal.Status != appserver.GoalActive || goal.Objective != "ship" {
		t.Errorf("goal: %+v", goal)
	}
	check(s.conn.PauseGoal(ctx, nil, s.id))
	check(s.conn.InterruptTurn(ctx, nil, s.id, turn.ID))
	s.finish()
	held.Release()
	for _, terminal := range must(s.conn.ListBackgroundTerminals(ctx, s.id)) {
		check(s.conn.TerminateBackgroundTerminal(ctx, nil, s.id, terminal.ProcessID))
	}
	if left := must(s.conn.ListBackgroundTerminals(ctx, s.id)); len(left) > 0 {
		t.Errorf("still running: %+v", left)
	}

	if queue := must(s.conn.ListQueue(ctx, s.id)); !slices.Equal(queue, []appserver.Queued{{ID: kept.ID, ClientID: "k2", Text: "kept", Images: 1}}) {
		t.Errorf("queue: %+v", queue)
	}
	started := must(s.conn.StartQueue(ctx, nil, s.id))
	if _, end := s.finish(); end.ID != started.ID || !strings.Contains(home.Model.Last().UserText(), "kept") {
		t.Errorf("the queue ran %+v", end)
	}
	check(s.conn.DeleteThread(ctx, nil, s.id))
	wantError(t, second(s.conn.ReadThread(ctx, s.id)), appserver.ErrNoThread, appserver.Refused)
}

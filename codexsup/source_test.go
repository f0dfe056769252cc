package codexsup_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func (f *fixture) continueWith(thread string, opts codexsup.ContinueOptions) codexsup.Chat {
	f.t.Helper()
	return expect.Must(f.sup().ContinueWith(f.ctx, codexsup.Ref{ThreadID: thread}, opts))(f.t)
}

func (f *fixture) describe(key string) codexsup.Chat {
	f.t.Helper()
	return expect.Must(f.sup().Chat(f.ctx, key))(f.t)
}

// inCodex runs turns on a thread in another Codex, which then exits.
func (f *fixture) inCodex(thread string, prompts ...string) {
	f.t.Helper()
	conn := f.home.Dial(f.t)
	for _, prompt := range prompts {
		expect.Must(codextest.RunTurn(f.ctx, conn, thread, prompt))(f.t)
	}
	f.ok(conn.Close())
}

func TestAProposedPlanIsAnAssistantMessage(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	conn := f.home.Dial(t)
	thread := expect.Must(codextest.NewThread(f.ctx, conn, "hello"))(t)
	f.home.Model.Enqueue(codextest.ProposePlan("1. dig 2. plant"))
	expect.Must(codextest.RunPlanning(f.ctx, conn, thread, "plan the garden"))(t)

	key := f.branch(thread).Key
	expect.Contains(t, strings.Join(f.said(key, "assistant"), "\n"), "1. dig 2. plant")
	f.say(key, "implement the plan")
	expect.Contains(t, strings.Join(f.home.Model.Last().Texts("assistant"), "\n"), "1. dig 2. plant")
}

func TestAPendingBranchFollowsItsSourceAndAStartedOneSaysHowFarItIsBehind(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.source("one").ID
	key := f.branch(source).Key
	first := f.messageID(key, "one")
	cut := f.fork(key, first).Key

	f.inCodex(source, "two")
	same(t, "the Chat", f.branch(source).Key, key)
	sameList(t, "the prompts after Continue", f.said(key, "user"), "one", "two")
	same(t, "the first message's id", f.messageID(key, "one"), first)
	f.inCodex(source, "three")
	f.say(key, "go")
	same(t, "the newest turn in the model's input", slices.Contains(f.home.Model.Last().Texts("user"), "three"), true)
	sameList(t, "the prompts after the first turn", f.said(key, "user"), "one", "two", "three", "go")
	f.say(cut, "afresh")
	sameList(t, "the prompts of a fork", f.said(cut, "user"), "afresh")

	same(t, "the lag", f.branch(source).Behind, 0)
	f.inCodex(source, "four", "five")
	same(t, "the lag in the history", f.history(key).Behind, 2)
	same(t, "the lag", f.branch(source).Behind, 2)

	fresh := f.continueWith(source, codexsup.ContinueOptions{Fresh: true})
	sameList(t, "the prompts of a fresh Chat", f.said(fresh.Key, "user"), "one", "two", "three", "four", "five")
	same(t, "the Chat that Continue now opens", f.branch(source).Key, fresh.Key)
	same(t, "the Chat that the row names", f.rowFor(source).SessionKey, fresh.Key)
	f.say(key, "the old one still runs")
}

func TestTheUserAndTheModelAreToldHowManyMessagesWereLeftOut(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	long := strings.Repeat("x", 65_000)
	for leftOut, prompts := range map[int][]string{
		0:   slices.Repeat([]string{"short"}, 100),
		2:   slices.Repeat([]string{"short"}, 101),
		300: slices.Repeat([]string{"short"}, 250),
		10:  slices.Repeat([]string{long}, 9),
	} {
		chat := f.branch(f.source(prompts...).ID)
		same(t, "the messages left out", chat.LeftOut, leftOut)
		f.say(chat.Key, "go")
		same(t, "the notes to the model", f.home.Model.Last().Count(fmt.Sprintf("The oldest %d messages", leftOut)), min(leftOut, 1))
	}
}

func TestAChatSaysWhichModelRunsAndThatItsSourcesDiffered(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.branch(f.home.Add(codextest.Thread{Model: "an-old-model"}).ID).Key
	notices := textsOf(f.watch(key, codexsup.Input{Text: "go"}, nil), codexsup.EventNotice)
	expect.Contains(t, strings.Join(notices, "\n"), codextest.DefaultModel, "an-old-model")
	chat := f.describe(key)
	sameList(t, "the models", []string{chat.Model, chat.Provider, chat.SourceModel}, codextest.DefaultModel, codextest.DefaultProvider, "an-old-model")
	sameList(t, "the second turn's notices", textsOf(f.watch(key, codexsup.Input{Text: "on"}, nil), codexsup.EventNotice))
	f.says(key, "/status", "an-old-model")
}

func TestNoTextGoesToAnotherProviderUntilTheUserAllowsIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for name, allow := range map[string]func(source, key string){
		"an option": func(source, _ string) { f.continueWith(source, codexsup.ContinueOptions{AllowProviderChange: true}) },
		"a command": func(_, key string) { f.say(key, "/codex allow-provider") },
	} {
		source := f.home.Add(codextest.Thread{Provider: codextest.OtherProvider}).ID
		key, asked := f.branch(source).Key, f.home.Model.Count()
		refusal := f.refused(expect.ErrOf(f.try(key, codexsup.Input{Text: "go"})), codexsup.ErrProviderChange)
		expect.Contains(t, refusal.Message, `"mock-other"`, `"mock"`)
		same(t, "the next step", *refusal.Next, codexsup.Step{Action: codexsup.StepAllowProvider, Target: key})
		f.refused(expect.ErrOf(f.sup().Ask(f.ctx, key, codexsup.Input{Text: "aside"})), codexsup.ErrProviderChange)
		same(t, "the model's requests", f.home.Model.Count(), asked)

		allow(source, key)
		same(t, "the reply after "+name, f.say(key, "go"), codextest.Echo("go"))
	}
}

func TestConsentIsForTheProviderThatWasConfiguredThen(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	source := f.home.Add(codextest.Thread{Provider: "onprem"}).ID
	key := f.continueWith(source, codexsup.ContinueOptions{AllowProviderChange: true}).Key
	f.home.Configure(fmt.Sprintf("model_provider = %q", codextest.OtherProvider))
	f.refused(expect.ErrOf(f.try(key, codexsup.Input{Text: "go"})), codexsup.ErrProviderChange)
}

func TestAForkStartsWithoutWhatAnAdminGrantedItsParent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure("sandbox_mode = 'workspace-write'")
	key := f.branch(f.home.Add(codextest.Thread{Sandbox: "read-only"}).ID).Key
	same(t, "the policy", f.describe(key).Policy, codexsup.Policy{Sandbox: "read-only", Limited: true})
	f.say(key, "/codex permissions yolo")
	same(t, "the parent writes", f.canWrite(key, f.home.User), true)
	same(t, "it shows full access", f.describe(key).Policy.FullAccess, true)

	child := f.fork(key, f.messageID(key, "write"))
	same(t, "the fork's policy", child.Policy, codexsup.Policy{Sandbox: "read-only", Limited: true})
	same(t, "the fork writes", f.canWrite(child.Key, f.home.Work), false)
	f.say(child.Key, "/codex permissions default")
	same(t, "the fork writes once its limit is lifted", f.canWrite(child.Key, f.home.Work), true)
}

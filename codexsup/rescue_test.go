package codexsup_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// patient is a real thread whose rollout a test damages again and again.
type patient struct {
	*fixture
	thread, path, sound string
	turns               []string
	conn                *appserver.Conn
}

func newPatient(t *testing.T, legacy bool) *patient {
	f := newFixture(t)
	a := f.author(legacy)
	a.do("say", "run", "compact", "patch", "image", "say")
	p := &patient{fixture: f, thread: a.thread, path: a.finish(), conn: f.home.Dial(t)}
	p.sound, p.turns = f.read(p.path), f.shown(p.thread)
	return p
}

// rescue checks that the result runs, and returns it with its turns as they were before that.
func (p *patient) rescue(damaged, key string) (made codexsup.Imported, turns []string, _ error) {
	p.t.Helper()
	p.ok(os.WriteFile(p.path, []byte(damaged), 0o600))
	made, err := p.sup().Rescue(p.ctx, codexsup.Ref{ThreadID: p.thread}, codexsup.RescueOptions{NewThread: codexsup.NewThread{IdempotencyKey: key}})
	same(p.t, "the original is as it was", p.read(p.path) == damaged, true)
	if err != nil {
		return made, nil, err
	}
	turns = p.shown(made.ThreadID)
	thread := expect.Must(p.conn.ReadThread(p.ctx, made.ThreadID))(p.t)
	same(p.t, key+": the name as reported and as stored, and the folder", []string{made.Name, thread.Name, thread.Cwd}, []string{"The name", "The name", p.home.Work})
	same(p.t, key+": the next turn", expect.Must(codextest.RunTurn(p.ctx, p.conn, made.ThreadID, "next"))(p.t).Status, appserver.TurnCompleted)
	return made, turns, nil
}

// line returns the first line that has the text.
func (p *patient) line(text string) string {
	for line := range strings.Lines(p.sound) {
		if strings.Contains(line, text) {
			return line
		}
	}
	p.t.Fatalf("no line has %s", text)
	return ""
}

func TestATurnOnADamagedThreadPointsToARescue(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat("one")
	thread := expect.Must(f.home.Dial(t).ReadThread(f.ctx, f.describe(key).ThreadID))(t)
	f.restart()
	sound := f.read(thread.Path)
	late := strings.Index(sound, `"text":"one"`)
	f.ok(os.WriteFile(thread.Path, []byte(sound[:late]+regexp.MustCompile(`"ordinal":\d+,`).ReplaceAllString(sound[late:], "")), 0o600))
	failure := f.refused(expect.ErrOf(f.try(key, codexsup.Input{Text: "two"})), codexsup.ErrUnavailable)
	same(t, "the next step after "+failure.Error(), failure.Next, &codexsup.Step{Action: codexsup.StepRescue, Target: thread.ID})
}

func TestRescueMendsEachKindOfDamage(t *testing.T) {
	t.Parallel()
	for _, legacy := range []bool{false, true} {
		t.Run(fmt.Sprint("legacy ", legacy), func(t *testing.T) {
			t.Parallel()
			p := newPatient(t, legacy)
			_, _, err := p.rescue(p.sound, "sound")
			p.ok(err)
			want := conversation(t, p.home.Model.Last())
			swap := func(old, replacement string) string { return strings.Replace(p.sound, old, replacement, 1) }
			prompt, tokens, summary := p.line(`"input_text","text":"say 6"`), p.line(`"turn_context"`), p.line(`"type":"compacted"`)
			ordinal := regexp.MustCompile(`"ordinal":\d+,`)
			late := strings.Index(p.sound, prompt)
			type damage struct {
				text, repair string
				otherInput   bool
			}
			cases := map[string]damage{
				"a torn line":         {text: swap(tokens, tokens[:50]), repair: "torn_record"},
				"a glued line":        {text: swap(prompt, strings.TrimSuffix(prompt, "\n")), repair: "glued_record"},
				"NULs":                {text: swap(prompt, "\x00\x00\x00"+prompt), repair: "glued_record"},
				"a torn compaction":   {text: swap(summary, summary[:200]+"\n"), repair: "torn_record", otherInput: true},
				"bad UTF-8":           {text: swap(`"input_text","text":"say 1`, `"input_text","text":"say `+"\xff"), repair: "bad_utf8"},
				"a torn last letter":  {text: p.sound + prompt[:60] + "\xc3", repair: "torn_record"},
				"a repeated line":     {text: swap(prompt, prompt+prompt), repair: "repeated_record"},
				"a bad header":        {text: p.sound[9:], repair: "lost_header"},
				"no header":           {text: p.sound[strings.Index(p.sound, "\n")+1:], repair: "lost_header"},
				"a call without end":  {text: swap(p.line(`"function_call_output"`), "")},
				"an output, no call":  {text: swap(p.line(`"function_call"`), "")},
				"an image that fails": {text: swap(`"input_image","image_url":"data:image/png;base64,iV`, `"input_image","image_url":"data:image/png;base64,`), otherInput: true},
			}
			if !legacy {
				cases["ordinals that jump back"] = damage{text: p.sound[:late] + ordinal.ReplaceAllString(p.sound[late:], `"ordinal":3,`), repair: "bad_ordinal"}
				cases["a gap, and one ordinal twice"] = damage{text: swap(prompt, ordinal.ReplaceAllString(prompt, ordinal.FindString(p.sound[late+len(prompt):]))), repair: "bad_ordinal"}
				cases["no last ordinal"] = damage{text: p.sound[:late] + ordinal.ReplaceAllString(p.sound[late:], ""), repair: "bad_ordinal"}
			}
			for name, c := range cases {
				if legacy && !slices.Contains([]string{"bad_utf8", "repeated_record"}, c.repair) && seeds(0) == 0 {
					continue // The history mode makes no difference to the others.
				}
				made, turns, err := p.rescue(c.text, name)
				p.ok(err)
				sameList(t, name+": the turns", turns, p.turns...)
				same(t, name+": the number of turns", made.Turns, len(turns))
				if !c.otherInput {
					sameList(t, name+": the model's items", conversation(t, p.home.Model.Last()), want...)
				}
				if c.repair != "" && !slices.ContainsFunc(made.Repairs, func(r codexsup.Repair) bool { return r.Kind == c.repair }) {
					t.Errorf("%s: the repairs are %v", name, made.Repairs)
				}
			}
			_, turns, err := p.rescue(p.sound[:strings.LastIndex(p.sound[:strings.LastIndex(p.sound, `"task_started"`)], "\n")+1], "shorter than its index")
			p.ok(err)
			sameList(t, "the turns of a file that is shorter than its index", turns, p.turns[:len(p.turns)-1]...)
			_, _, err = p.rescue("", "empty")
			p.refused(err, codexsup.ErrIneligible)
		})
	}
}

func TestRescueKeepsEveryIntactTurnAfterRandomCutsAndFlips(t *testing.T) {
	t.Parallel()
	for mode, legacy := range []bool{false, true} {
		t.Run(fmt.Sprint("legacy ", legacy), func(t *testing.T) {
			t.Parallel()
			p := newPatient(t, legacy)
			// A turn's records lie between its bounds.
			var bounds []int
			for _, found := range regexp.MustCompile(`(?m)^.*"type":"task_started"`).FindAllStringIndex(p.sound, -1) {
				bounds = append(bounds, found[0])
			}
			bounds = append(bounds, len(p.sound))
			for seed := range seeds(3) {
				random := rand.New(rand.NewPCG(uint64(seed), uint64(mode)))
				damaged, hit := []byte(p.sound), map[int]bool{}
				strike := func(from, to int) {
					for turn := range p.turns {
						hit[turn] = hit[turn] || from < bounds[turn+1] && to > bounds[turn]
					}
				}
				for range 1 + random.IntN(4) {
					at := random.IntN(len(damaged))
					damaged[at] ^= 1 << random.IntN(8)
					strike(at, at+1)
				}
				if from := random.IntN(len(damaged)); seed%3 > 0 {
					to := []int{1: len(damaged), 2: min(from+random.IntN(3000), len(damaged))}[seed%3]
					damaged = slices.Delete(damaged, from, to)
					strike(from, to)
				}
				_, turns, err := p.rescue(string(damaged), fmt.Sprint("seed ", seed))
				if err != nil {
					p.refused(err, codexsup.ErrIneligible)
				}
				for i, turn := range p.turns {
					// What is left of the next turn may join this one, if its start was lost.
					if !hit[i] && !slices.ContainsFunc(turns, func(got string) bool { return strings.HasPrefix(got, turn) }) {
						t.Errorf("seed %d: the intact turn %s is not among %q (%v)", seed, turn, turns, err)
					}
				}
			}
		})
	}
}

func TestRescueFreesAThreadWhoseReasoningIsRejected(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a := f.author(false)
	a.do("run")
	a.finish()
	f.home.Model.Script(func(r codextest.Request) codextest.Reply {
		if strings.Contains(string(r.Body), `"type":"reasoning"`) {
			return codextest.Fail("invalid_encrypted_content")
		}
		return codextest.Say("fine")
	})
	conn, ref := f.home.Dial(t), codexsup.Ref{ThreadID: a.thread}
	same(t, "the original's turn", expect.Must(codextest.RunTurn(f.ctx, conn, a.thread, "next"))(t).Status, appserver.TurnFailed)

	turn := expect.Must(f.sup().Send(f.ctx, expect.Must(f.carryOn(a.thread, inFull))(t).Key, codexsup.Input{Text: "next"}))(t)
	var notices string
	for event, err := range turn.Events(f.ctx) {
		f.ok(err)
		notices += event.Text
	}
	same(t, "a Chat points to a rescue", strings.Contains(notices, "A rescue of the thread"), true)

	planned := expect.Must(f.sup().Rescue(f.ctx, ref, codexsup.RescueOptions{DryRun: true}))(t)
	same(t, "what a dry run makes", fmt.Sprint(planned.ThreadID, len(f.rollouts())), "2")
	made := expect.Must(f.sup().Rescue(f.ctx, ref, codexsup.RescueOptions{}))(t)
	sameList(t, "the repairs", made.Repairs, planned.Repairs...)
	sameList(t, "the turns", f.shown(made.ThreadID), f.shown(a.thread)...)
	same(t, "the new thread's turn", expect.Must(codextest.RunTurn(f.ctx, conn, made.ThreadID, "next"))(t).Status, appserver.TurnCompleted)
}

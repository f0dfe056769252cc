package rollout_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

const (
	mock  = codextest.DefaultProvider
	other = codextest.OtherProvider
)

// realCodex makes rollouts with the real program.
type realCodex struct {
	*testing.T
	home *codextest.Home
	conn *appserver.Conn
}

func onBothVersions(t *testing.T, test func(*realCodex)) {
	for _, version := range []string{codextest.OldestVersion, codextest.PinnedVersion} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			home := codextest.NewHomeAt(t, version)
			test(&realCodex{t, home, home.Dial(t)})
		})
	}
}

func (c *realCodex) restart() {
	check(c.conn.Close())
	c.conn = c.home.Dial(c.T)
}

func (c *realCodex) start(historyMode string) string {
	var started struct {
		Thread struct {
			ID string `json:"id"`
		} `json:"thread"`
	}
	params := `{"model":"m1","historyMode":"` + historyMode + `","dynamicTools":[` + strings.Join(declaredTools, ",") + `]}`
	check(c.conn.Write(c.Context(), nil, "thread/start", jsonx.Raw(params), &started))
	return started.Thread.ID
}

func (c *realCodex) turn(id string) string {
	return must(codextest.RunTurn(c.Context(), c.conn, id, "go on")).ID
}

// switchTo changes the model, and the provider too where Codex allows that.
func (c *realCodex) switchTo(id, model string) (provider string) {
	c.restart()
	provider = mock
	if c.conn.Info().Version == codextest.OldestVersion {
		provider = other
	}
	must(c.conn.ResumeThread(c.Context(), nil, appserver.ResumeParams{ThreadID: id, Overrides: appserver.Overrides{ModelProvider: provider}}))
	// The oldest Codex records a resume's provider only with the next change of settings.
	check(c.conn.Write(c.Context(), nil, "thread/settings/update", map[string]string{"threadId": id, "model": model}, nil))
	return provider
}

func (c *realCodex) fork(id, beforeTurn, model, provider string) string {
	params := appserver.ForkParams{ThreadID: id, BeforeTurnID: beforeTurn, Overrides: appserver.Overrides{Model: model, ModelProvider: provider}}
	return must(c.conn.ForkThread(c.Context(), nil, params)).Thread.ID
}

func (c *realCodex) file(id string) rollout.File {
	return rollout.File{Home: c.conn.Info().CodexHome, Path: must(c.conn.ReadThread(c.Context(), id)).Path, ThreadID: id}
}

var declaredTools = []string{
	`{"type":"function","name":"echo","description":"Echoes <é>.","inputSchema":{"type":"object","required":[],"additionalProperties":false},"deferLoading":false}`,
	`{"type":"namespace","name":"lab","description":"A lab.","tools":[{"type":"function","name":"probe","description":"Probes.","inputSchema":{"type":"object"},"deferLoading":true}]}`,
}

func (c *realCodex) expect(what, id, parent, model, provider string) {
	c.Helper()
	file := c.file(id)
	if got, err := rollout.Observe(c.Context(), file); err != nil || got != (rollout.Selection{Model: model, Provider: provider}) {
		c.Errorf("%s: Observe = %v, %v; want %s of %s", what, got, err, model, provider)
	}
	tools := must(rollout.NormalizeTools([]jsonx.Raw{jsonx.Raw(declaredTools[0]), jsonx.Raw(declaredTools[1])}))
	want := rollout.Meta{ID: id, ForkedFromID: parent, Tools: tools, ToolsDigest: rollout.Digest(tools)}
	if got, err := rollout.ReadMeta(c.Context(), file); err != nil || !reflect.DeepEqual(got, want) {
		c.Errorf("%s: ReadMeta = %s, %v; want %s", what, got, err, want)
	}
	if damage, err := rollout.Inspect(c.Context(), file); err != nil || damage != nil {
		c.Errorf("%s: Inspect = %v, %v", what, damage, err)
	}
}

func TestReadsWhatCodexWrites(t *testing.T) {
	onBothVersions(t, func(c *realCodex) {
		for _, mode := range []string{"legacy", "paginated"} {
			id := c.start(mode)
			c.turn(id)
			c.expect(mode, id, "", "m1", mock)
			provider := c.switchTo(id, "m2")
			second := c.turn(id)
			c.expect(mode+", switched", id, "", "m2", provider)

			child := c.fork(id, second, "m3", mock)
			c.expect(mode+" fork with no turn", child, id, "m3", mock)
			grandchild := c.fork(child, "", "m4", other)
			c.turn(grandchild)
			c.expect(mode+" fork of a fork", grandchild, child, "m4", other)

			check(c.conn.ArchiveThread(c.Context(), nil, grandchild))
			c.expect(mode+", archived", grandchild, child, "m4", other)
			compress(c.file(id).Path)
			c.expect(mode+", compressed", id, "", "m2", provider)
		}
	})
}

func TestARevertKeepsTheSelectionThatCodexResumesWith(t *testing.T) {
	onBothVersions(t, func(c *realCodex) {
		id := c.start("paginated")
		c.turn(id)
		dropped := c.turn(id)
		provider := c.switchTo(id, "m2")
		c.turn(id)
		first := c.file(id).Path
		check(c.conn.Write(c.Context(), nil, "thread/revert", map[string]string{"threadId": id, "beforeTurnId": dropped}, nil))
		if c.file(id).Path == first {
			c.Fatal("the revert made no new file")
		}
		c.expect("reverted", id, "", "m2", provider)

		c.restart()
		resumed := must(c.conn.ResumeThread(c.Context(), nil, appserver.ResumeParams{ThreadID: id}))
		c.turn(id)
		c.expect("reverted and resumed", id, "", "m2", provider)
		if resumed.Model != "m2" || resumed.ModelProvider != provider {
			c.Errorf("Codex resumed with %s of %s", resumed.Model, resumed.ModelProvider)
		}
		c.expect("fork of a reverted thread", c.fork(id, "", "m3", mock), id, "m3", mock)
	})
}

func TestReadsWhileCodexAppends(t *testing.T) {
	onBothVersions(t, func(c *realCodex) {
		id := must(codextest.NewThread(c.Context(), c.conn, "begin"))
		file := c.file(id)
		done := make(chan struct{})
		var reader sync.WaitGroup
		reader.Go(func() {
			for {
				if got, err := rollout.Observe(c.Context(), file); err != nil || got.Model != codextest.DefaultModel {
					c.Errorf("Observe = %v, %v", got, err)
					return
				}
				select {
				case <-done:
					return
				default:
				}
			}
		})
		defer reader.Wait()
		defer close(done)
		for range 3 {
			c.turn(id)
		}
	})
}

func TestStepsOverAHugeRealReply(t *testing.T) {
	onBothVersions(t, func(c *realCodex) {
		c.home.Model.Enqueue(codextest.Stream(`{"type":"turn_context","payload":{"model":"quoted"}}` + strings.Repeat("x", mib)))
		id := c.start("paginated")
		c.turn(id)
		if size := must(os.Stat(c.file(id).Path)).Size(); size < mib {
			c.Fatalf("the rollout has only %d bytes", size)
		}
		c.expect("huge reply", id, "", "m1", mock)
	})
}

func TestNoUserMessageMeansCodexDoesNotListIt(t *testing.T) {
	onBothVersions(t, func(c *realCodex) {
		const attachment = "# Files mentioned by the user:\n\n## pasted.txt: /pasted.txt\n\n## My request for Codex:\n"
		for _, turn := range []codextest.Turn{
			{User: "hello"}, {Assistant: "unasked"}, {User: " "}, {LocalImages: []string{"/a.png"}}, {User: attachment}, {User: attachment + "read it"},
		} {
			id := c.home.Add(codextest.Thread{Turns: []codextest.Turn{turn}}).ID
			rows := must(c.conn.ListThreads(c.Context(), appserver.ListParams{})).Threads
			listed := slices.ContainsFunc(rows, func(row appserver.Thread) bool { return row.ID == id })
			damage := must(rollout.Inspect(c.Context(), c.file(id)))
			if listed == slices.Equal(kinds(damage), []rollout.DamageKind{rollout.NoUserMessage}) {
				c.Errorf("%+v: listed is %t, and the damage is %v", turn, listed, damage)
			}
		}
	})
}

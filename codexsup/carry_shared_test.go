package codexsup_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestASharedAppServerTakesAnImportAndBothWholeModes(t *testing.T) {
	t.Parallel()
	file, f := exported(t, ""), newFixture(t)
	desktop := f.share()
	heard := func() []string {
		return slices.DeleteFunc(f.home.Model.Last().Texts("user"), func(text string) bool { return strings.HasPrefix(text, "<") })
	}
	made := expect.Must(f.take(file))(t)
	f.onlyCopy(made)
	same(t, "a repeat's thread", expect.Must(f.take(file))(t).ThreadID, made.ThreadID)

	own := expect.Must(f.carryOn(made.ThreadID, inPlace))(t).Key
	f.say(own, "three")
	f.ok(expect.ErrOf(f.sup().Release(f.ctx, own)))
	expect.Must(codextest.RunTurn(f.ctx, desktop, made.ThreadID, "four"))(t)
	sameList(t, "the other client's prompts", heard(), "one", "two", "three", "four")

	// The other client still has the thread open.
	f.refused(expect.ErrOf(f.try(own, codexsup.Input{Text: "refused"})), codexsup.ErrHeldElsewhere)
	f.ok(desktop.Close())
	f.eventually("the Chat gets the thread back", func() bool { return expect.ErrOf(f.try(own, codexsup.Input{Text: "five"})) == nil })
	sameList(t, "the Chat's prompts", f.said(own, "user"), "one", "two", "three", "four", "five")

	source := f.execThread()
	before := f.read(source.Path)
	f.say(expect.Must(f.carryOn(source.ID, inFull))(t).Key, "in the fork")
	sameList(t, "the fork's prompts", heard(), "one", "two", "in the fork")
	sameList(t, "the fork's tool output", f.home.Model.Last().ToolOutputs, "the tool said so")
	same(t, "the source is as it was", f.read(source.Path) == before, true)
}

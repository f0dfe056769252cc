package controlui_test

import (
	"net/http"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

func TestThreadIsRenamedCopiedExportedImportedAndRescued(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	source := s.home.Add(codextest.Thread{Name: "Source", Turns: []codextest.Turn{{User: "old question", Assistant: "old answer"}}})
	w := s.start().open("thread?id=" + source.ID)
	isNew := func() {
		t.Helper()
		w.see("#toast", "the new thread")
		w.see(".assistant", "old answer")
		w.await(`!location.search.includes($1)`, source.ID)
		w.visit("thread?id=" + source.ID)
	}
	w.menu("Resume in Codex")
	w.await(`find("dialog pre")[0].textContent === "codex resume " + $1`, source.ID)
	w.click("dialog button", "Close")
	w.menu("Rename")
	w.fill("title", "A better name")
	w.see("h1", "A better name")

	w.menu("Copy")
	w.fill("cwd", "/no/such/folder")
	w.see("dialog .problem", "folder")
	w.fill("cwd", t.TempDir())
	isNew()

	w.menu("Rescue")
	w.see("dialog", "No damage was found")
	w.click("dialog button", "Rescue")
	isNew()

	v := s.visitor().signIn()
	v.expect(http.StatusNotFound, "cannot be exported", "GET", s.url("export?id=00000000-0000-7000-8000-000000000000"), nil)
	w.see("#open-more", "")
	file := v.expect(http.StatusOK, "", "GET", read[string](w, `document.querySelector("#export").href`), nil)
	if got, want := file.header.Get("Content-Disposition"), "attachment; filename="+source.ID[28:]+".codexthread"; got != want {
		t.Errorf("the file comes as %s", got)
	}
	w.visit("")
	w.menu("Import")
	w.await(`(chosen => {
		chosen.items.add(new File([Uint8Array.from(atob($1), c => c.charCodeAt(0))], "a.codexthread"));
		return find("dialog [type=file]")[0].files = chosen.files;
	})(new DataTransfer())`, []byte(file.body))
	w.fill("cwd", t.TempDir())
	isNew()
}

package gateway

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

var _ = []bool{
	mayCall("codexsup.export", `"threadId":"bad"`, writers),
	mayCall("codexsup.copy", `"threadId":"bad"`, writers),
	mayCall("codexsup.copy", `"threadId":"bad","to":"node:far"`, admins),
	mayCall("codexsup.rescue", `"threadId":"bad"`, writers),
	mayCall("codexsup.rescue", `$THREAD,"hostId":"node:far"`, admins),
	mayCall("codexsup.import", "", writers),
	mayCall("codexsup.import.put", `"streamId":"none"`, writers),
	mayCall("codexsup.rename", `$THREAD,"name":""`, writers),
	mayCall("codexsup.rename", `$THREAD,"name":"n","hostId":"node:far"`, admins),
	mayCall("codexsup.unarchive", `$THREAD`, writers),
	mayCall("codexsup.unarchive", `$THREAD,"hostId":"node:far"`, admins),
}

func TestAFileOfManyPiecesTravelsBothWays(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	noise := make([]byte, 2<<20)
	_, _ = rand.Read(noise)
	prompt := base64.StdEncoding.EncodeToString(noise)
	ref := codexsup.Ref{ThreadID: f.home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "first"}, {User: prompt}}}).ID}
	client, here := f.client(f.g.Token()), codexsup.ImportOptions{NewThread: codexsup.NewThread{Cwd: f.home.Work}}

	var direct, fetched bytes.Buffer
	var total int64
	want := expect.Must(f.sup.Export(f.ctx, ref, &direct, codexsup.ExportOptions{}))(t)
	got := expect.Must(client.Export(f.ctx, ref, &fetched, codexsup.ExportOptions{Progress: func(p codexsup.Progress) { total = p.Total }}))(t)
	sameJSON(t, "the result", got, want)
	expect.Same(t, "the same bytes, with progress", bytes.Equal(fetched.Bytes(), direct.Bytes()) && total > int64(len(prompt)), true)

	made := expect.Must(client.Import(f.ctx, &fetched, here))(t)
	page := expect.Must(client.Transcript(f.ctx, codexsup.Ref{ThreadID: made.ThreadID}, codexsup.Page{}))(t)
	expect.Same(t, "the prompt is whole", strings.Contains(string(page.Turns[0].Items[0].Raw), prompt), true)

	// A refusal ends the upload, and comes back as itself.
	junk := strings.NewReader(prompt)
	expect.Refused(t, expect.ErrOf(client.Import(f.ctx, junk, here)), codexsup.ErrInvalidArgument)
	expect.Same(t, "some of the junk was never sent", junk.Len() > 0, true)
}

package controlui

import (
	"mime"
	"net/http"
	"net/url"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
)

// serveExport gives a thread as one file.
func (h *Handler) serveExport(w http.ResponseWriter, r *http.Request, v Visitor) {
	ref := refIn(r.URL.Query())
	file := &download{reply: w, name: codexsup.ShortID(ref.ThreadID) + ".codexthread"}
	switch _, err := v.Service.Export(r.Context(), ref, file, codexsup.ExportOptions{}); {
	case err != nil && file.begun:
		panic(http.ErrAbortHandler) // so that the browser does not keep half a file as a whole one
	case err != nil:
		h.serveFailure(w, "The thread cannot be exported", err)
	}
}

// download makes a reply a file at its first byte. Until then it can still be a page.
type download struct {
	reply http.ResponseWriter
	name  string
	begun bool
}

func (d *download) Write(data []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.reply.Header().Set("Content-Type", "application/octet-stream")
		d.reply.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
	}
	return d.reply.Write(data)
}

func (c call) newThread() codexsup.NewThread {
	return codexsup.NewThread{Cwd: c.trimmed("cwd")}
}

// destination asks where a thread is to go. It proposes a host other than the thread's own.
func (c call) destination() (outcome, error) {
	form := struct {
		url.Values
		Hosts  []codexsup.Host
		Likely string
	}{Values: c.Form}
	for host, err := range c.Service.List(c.ctx, codexsup.Query{Limit: 1}) {
		if err != nil {
			return outcome{}, err
		}
		if host.Error == nil && noteworthy(host) {
			form.Hosts = append(form.Hosts, host)
		}
	}
	slices.SortFunc(form.Hosts, codexsup.CompareHosts)
	if i := slices.IndexFunc(form.Hosts, func(h codexsup.Host) bool { return h.HostID != c.field("host") }); i >= 0 {
		form.Likely = form.Hosts[i].HostID
	}
	if c.Form.Has("id") {
		return outcome{Dialog: render("copy", form)}, nil
	}
	return outcome{Dialog: render("import", form)}, nil
}

// importThread has the file as its request's body, and its fields in the address.
func (c call) importThread() (outcome, error) {
	return made(c.Service.Import(c.ctx, c.Body, codexsup.ImportOptions{HostID: c.field("to"), NewThread: c.newThread()}))
}

func (c call) copyThread() (outcome, error) {
	return made(c.Service.Copy(c.ctx, refIn(c.Form), codexsup.CopyOptions{To: c.field("to"), NewThread: c.newThread()}))
}

// rescue first shows what it would mend.
func (c call) rescue() (outcome, error) {
	rescued, err := c.Service.Rescue(c.ctx, refIn(c.Form), codexsup.RescueOptions{DryRun: !c.confirmed(), NewThread: c.newThread()})
	if c.confirmed() {
		return made(rescued, err)
	}
	return outcome{Dialog: render("rescue", struct {
		codexsup.Imported
		Form url.Values
	}{rescued, c.Form})}, err
}

// made leads to a new thread, by way of what it lacks if it lacks anything.
func made(thread codexsup.Imported, err error) (outcome, error) {
	if len(thread.Repairs) > 0 {
		return outcome{Dialog: render("made", thread)}, err
	}
	done := toast("This is the new thread.")
	if thread.Repeated {
		done = toast("This thread was made from it before, so no other was.")
	}
	done.Go = threadAddress(thread.HostID, thread.ThreadID)
	return done, err
}

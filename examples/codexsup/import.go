package main

import (
	"context"
	"io"
	"os"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupMoving, 20, "import", "Make a new thread from an exported file.", &importCommand{})
}

type importCommand struct {
	File  string    `arg:"" help:"What export wrote, or - for standard input."`
	Cwd   string    `required:"" placeholder:"DIR" help:"The folder that the new thread works in."`
	New   newThread `embed:""`
	Place place     `embed:""`
}

func (c *importCommand) Run(ctx context.Context, a *app) (err error) {
	file := os.Stdin
	if c.File != "-" {
		if file, err = os.Open(c.File); err != nil {
			return errFile("read", c.File, err)
		}
		defer file.Close()
	}
	info, err := file.Stat()
	if err != nil {
		return errFile("read", c.File, err)
	} else if info.IsDir() {
		return usage("%s is a folder; name the file that export wrote", c.File)
	}
	service, err := c.Place.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	opts := codexsup.ImportOptions{HostID: c.Place.Host, Agent: c.Place.Agent}
	if opts.NewThread, err = c.New.options(a, c.Place.Host, c.Cwd); err != nil {
		return err
	}
	a.takeTime()
	made, err := service.Import(ctx, &watchedFile{file, a, codexsup.Progress{Stage: codexsup.StageReading, Total: info.Size()}}, opts)
	if err != nil {
		return err
	}
	return a.printMade(made, "Imported", c.Place.Agent)
}

// watchedFile shows how much of a file has been read.
type watchedFile struct {
	io.Reader
	app      *app
	progress codexsup.Progress
}

func (f *watchedFile) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	before := f.progress.Done
	if f.progress.Done += int64(n); err == io.EOF {
		f.app.showProgress(codexsup.Progress{Stage: codexsup.StageMaking})
	} else if f.progress.Done>>20 != before>>20 {
		f.app.showProgress(f.progress)
	}
	return n, err
}

package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupMoving, 10, "export", "Write a thread to one file, for another machine.", &exportCommand{})
}

type exportCommand struct {
	Target oneTarget `embed:""`
	Out    string    `short:"o" required:"" placeholder:"FILE" help:"The file to write, or - for standard output."`
	Force  bool      `help:"Replace the file if it exists."`
}

type exportResult struct {
	okResult
	codexsup.Exported
}

// staysBehind is true of every export and copy.
const staysBehind = "Its sandbox, approval policy, goal, queue and tools stay behind, as do its subagents' own threads and the files in its folder."

func (c *exportCommand) Run(ctx context.Context, a *app) error {
	switch {
	case c.Out == "":
		return usage("--out is blank; name the file to write")
	case c.Out == "-" && (a.JSON || a.brief()):
		return usage("with --out - the file goes to standard output, which must be a pipe or a file, and has no room for --json")
	}
	service, ref, err := c.Target.thread(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	a.takeTime()
	var exported codexsup.Exported
	err = c.write(func(file io.Writer) (err error) {
		exported, err = service.Export(ctx, ref, file, codexsup.ExportOptions{Progress: a.showProgress})
		return err
	})
	if err != nil {
		return err
	}
	return a.print(exportResult{okResult{true}, exported}, func() {
		if c.Out != "-" {
			a.Out.Printf("Exported %s to %s (%s, %s).\n", console.Line(a.threadID(exported.ThreadID)), console.Line(c.Out), count(exported.Turns, "turn"), size(exported.Bytes))
		}
		showRepairs(a.Err, exported.Repairs)
		a.hint("%s\nIt holds all that the model saw, command output included, so share it with care.", staysBehind)
		a.hint("Take it in: %s", commandText("import", filepath.Base(c.Out), "--cwd", "DIR"))
	})
}

// write gives the file its name only once it is whole.
func (c *exportCommand) write(export func(io.Writer) error) error {
	if c.Out == "-" {
		return export(os.Stdout)
	}
	info, err := os.Lstat(c.Out)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return usage("%s is not a plain file; name another, or use --out - to write to standard output", c.Out)
	case err == nil && !c.Force:
		return codexsup.ErrInvalidArgument.Errorf("%s exists; name another file, or add --force to replace it", c.Out)
	}
	draft, err := os.CreateTemp(filepath.Dir(c.Out), ".codexsup-export-*")
	if err != nil {
		return errFile("write", c.Out, err)
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err := export(draft); err != nil {
		return err
	}
	if err = cmp.Or(draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), c.Out)
	}
	return errFile("write", c.Out, err)
}

// errFile is nil if err is.
func errFile(verb, name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err == nil {
		return nil
	}
	return codexsup.ErrInvalidArgument.Errorf("cannot %s %s: %v", verb, name, err)
}

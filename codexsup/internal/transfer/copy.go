package transfer

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/scratch"
)

// Copy serves the Supervisor's method of that name.
func (c *Carrier) Copy(ctx context.Context, ref api.Ref, opts api.CopyOptions) (api.Imported, error) {
	to, err := c.destination(ref.Agent, opts.To, opts.NewThread)
	if err != nil {
		return api.Imported{}, err
	}
	from, err := c.Targets.Resolve(ctx, ref)
	if err != nil {
		return api.Imported{}, err
	}
	made, err := c.copy(ctx, from, to, opts.NewThread, paced(opts.Progress))
	if err != nil {
		return api.Imported{}, api.AsError(err).While("cannot copy %s", api.ShortID(from.Thread))
	}
	return made, nil
}

// copy has the whole file before it sends any, so a failing source costs the other host nothing.
func (c *Carrier) copy(ctx context.Context, from, to target.Target, opts api.NewThread, progress func(api.Progress)) (api.Imported, error) {
	file, err := scratch.New()
	if err != nil {
		return api.Imported{}, errNoRoom(err)
	}
	defer file.Close()
	exported, err := c.export(ctx, from, file, progress)
	if err != nil {
		return api.Imported{}, err
	}
	sent := func(done int64) {
		if done < file.Size() {
			progress(api.Progress{Stage: api.StageSending, Done: max(done, 0), Total: file.Size()})
		} else {
			progress(api.Progress{Stage: api.StageMaking})
		}
	}
	if to.Home != nil {
		sent(file.Size())
	} else {
		sent(0)
	}
	made, err := c.take(ctx, to, file.Section(), opts, sent)
	made.Repairs = append(exported.Repairs, made.Repairs...)
	return made, err
}

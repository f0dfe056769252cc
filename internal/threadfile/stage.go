package threadfile

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

// Thread is a conversation that has been read through once, and can be staged.
type Thread struct {
	Facts
	io.Closer

	rescue bool
	// walk visits the same records each time.
	walk func(context.Context, visitor) (notes, error)
	plan plan
}

// Staged describes a rollout that Codex can fork by path.
type Staged struct {
	// ID is in its header, so Codex records it as the origin of each fork. It is
	// made from the conversation, the folder and the key, and is no thread's id.
	ID    string
	Size  int64
	Turns int
	Notes []Note
}

// Stage writes the thread as a legacy rollout, which is the only kind that
// Codex forks from outside its home. It holds no setting but the folder.
func (t *Thread) Stage(ctx context.Context, file io.WriterAt, cwd, key string) (Staged, error) {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q\n", t.ThreadID, cwd, key)
	// The header is written again at the end, when the id is known. Both are as long.
	now := time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	headerSize, err := t.writeHeader(file, uuidOf(digest.Sum(nil)), cwd, now)
	if err != nil {
		return Staged{}, err
	}
	body := io.NewOffsetWriter(file, headerSize)
	s := &staging{Thread: t, out: recordWriter{Writer: bufio.NewWriterSize(io.MultiWriter(body, digest), blockSize)}}
	facts := t.Facts // The caller may have corrected them, and a walk reads them again.
	told, err := t.walk(ctx, s.add)
	t.Facts = facts
	if err != nil {
		return Staged{}, err
	}
	if err := s.out.Flush(); err != nil {
		return Staged{}, err
	}
	s.report(&told)
	id := uuidOf(digest.Sum(nil))
	if _, err = t.writeHeader(file, id, cwd, now); err != nil {
		return Staged{}, err
	}
	size, err := body.Seek(0, io.SeekCurrent)
	return Staged{id, size, s.turns.count, told.all()}, err
}

func (t *Thread) writeHeader(file io.WriterAt, id, cwd, now string) (size int64, _ error) {
	to := io.NewOffsetWriter(file, 0)
	out := recordWriter{Writer: bufio.NewWriter(to)}
	_ = out.write(encode(now), kindMeta, struct {
		ID           string        `json:"id"`
		Timestamp    string        `json:"timestamp"`
		Cwd          string        `json:"cwd"`
		Originator   string        `json:"originator"`
		Version      string        `json:"cli_version"`
		Source       string        `json:"source"`
		Instructions *instructions `json:"base_instructions,omitzero"`
	}{id, now, cwd, "codexsup", "0.0.0", "cli", t.Instructions})
	if err := out.Flush(); err != nil {
		return 0, err
	}
	return to.Seek(0, io.SeekCurrent)
}

// uuidOf spells a digest as a UUID of version 8, which Codex never makes.
func uuidOf(sum []byte) string {
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// staging is the pass that writes.
type staging struct {
	*Thread
	out   recordWriter
	index int
	kept  int64

	turns                                      turns
	rows, reasoning, images, clipped, reopened int
}

func (s *staging) add(r *rollout.Records, role role) error {
	record := r.Record()
	if s.index++; role == forModel && s.index <= s.plan.cut {
		return nil
	}
	s.turns.add(record)
	shrink := s.kept < s.plan.shrunk
	s.kept += sizeOf(record)
	for _, payload := range s.convert(record) {
		if shrink {
			payload = s.shrink(r, payload)
		}
		if err := s.out.copy(r, payload); err != nil {
			return err
		}
	}
	return nil
}

// convert returns the payloads that take a record's place.
func (s *staging) convert(record *rollout.Record) []jsonx.Raw {
	if record.Kind == kindEvent && record.Event == eventItem {
		events, shown := legacyEvents(record.Payload)
		if !shown {
			s.rows++
		}
		return events
	}
	if record.Kind == kindCompacted && s.plan.rejected {
		if _, sealed := compactionKind(record.Payload); sealed {
			s.reopened++
			return nil
		}
	}
	change := unchanged
	if s.rescue {
		change = s.unseal
	} else if record.Kind == kindEvent && record.Event == eventTokens {
		return []jsonx.Raw{unspent(carried(record, change))}
	}
	if payload := carried(record, change); payload != nil {
		return []jsonx.Raw{payload}
	}
	return nil
}

// unspent sets a token count's running total to nothing, since those tokens are
// counted where they were spent. The size of the context, which Codex goes by, stays.
func unspent(event jsonx.Raw) jsonx.Raw {
	return withChanged(event, "info", func(info jsonx.Raw) jsonx.Raw {
		return withChanged(info, "total_token_usage", func(total jsonx.Raw) jsonx.Raw {
			return edited(total, func(string, jsonx.Raw) jsonx.Raw { return jsonx.Raw("0") })
		})
	})
}

func (s *staging) report(told *notes) {
	if s.plan.superseded > 0 {
		told.mended("superseded_context", "%d MiB that compaction had replaced are left out; the model's input and the turns stay the same", s.plan.superseded>>20)
	}
	told.lostSome("images", s.images, "copy of an older image is", "copies of older images are", "left out, to keep the thread small enough to load")
	told.lostSome("long_text", s.clipped, "long text of an older turn is", "long texts of older turns are", "cut short, to keep the thread small enough to load")
	told.lostSome("reasoning", s.reasoning, "reasoning item is", "reasoning items are", "kept from the model, since a provider may reject such items; summaries stay visible")
	told.lostSome("encrypted_compaction", s.reopened, "encrypted compaction is", "encrypted compactions are", "undone, since the provider rejected encrypted content; the model gets the earlier history")
	told.lostSome("tool_rows", s.rows, "command or tool call", "commands and tool calls", "will not show in the turns; the model still has each call and its output")
}

package threadfile

import (
	"bufio"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

// noTime stands in for a timestamp that is lost, since Codex skips a record without one.
const noTime = `"1970-01-01T00:00:00.000Z"`

// recordWriter writes rollout lines. Its first error shows at every later write.
type recordWriter struct {
	*bufio.Writer
	count int
}

// copy writes a payload that was made from the current record of from.
func (w *recordWriter) copy(from *rollout.Records, payload jsonx.Raw) error {
	record := from.Record()
	w.begin(record.Timestamp, record.Kind)
	err := from.Expand(w, payload)
	if err == nil && record.Metadata.Kind() == '{' {
		_, _ = w.WriteString(`,"metadata":`)
		err = from.Expand(w, record.Metadata)
	}
	if err != nil {
		return err
	}
	return w.end()
}

func (w *recordWriter) write(timestamp jsonx.Raw, kind string, payload any) error {
	w.begin(timestamp, kind)
	_, _ = w.Write(encode(payload))
	return w.end()
}

func (w *recordWriter) begin(timestamp jsonx.Raw, kind string) {
	if timestamp.Kind() != '"' || len(timestamp) > maxIdentifier {
		timestamp = jsonx.Raw(noTime)
	}
	line := append(append(w.AvailableBuffer(), `{"timestamp":`...), timestamp...)
	_, _ = w.Write(append(append(append(line, `,"type":"`...), kind...), `","payload":`...))
}

func (w *recordWriter) end() error {
	w.count++
	_, err := w.WriteString("}\n")
	return err
}

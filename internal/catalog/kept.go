package catalog

import (
	"encoding/binary"
	"os"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/packed"
	"github.com/codexsup/go-sdk/internal/privatefile"
)

const keptFormat = "codexsup catalog 1"

// kept is a complete index as one run leaves it for the next.
type kept struct {
	// codex is the version that gave the rows.
	codex string
	// since is a time before which the rows lack no update, and walked is when all were last listed.
	since, walked time.Time
	rows          []*Row
	// programmatic has the threads whose files showed that no person began them.
	programmatic map[string]bool
}

// fields gives a row's members in the order in which they are kept. A status
// and a lock are not, since they end with their process.
func (r *Row) fields() ([8]*string, [3]*int64) {
	return [...]*string{&r.ID, &r.Name, &r.folded, &r.Cwd, (*string)(&r.Source), &r.ModelProvider, &r.CLIVersion, &r.GitBranch},
		[...]*int64{&r.CreatedAt, &r.UpdatedAt, &r.RecencyAt}
}

func (k *kept) write(path string) error {
	var w packed.Writer
	w.Text(keptFormat)
	w.Text(k.codex)
	w.Int(k.since.Unix(), k.walked.Unix(), int64(len(k.rows)))
	for _, row := range k.rows {
		texts, numbers := row.fields()
		for _, text := range texts {
			w.Text(*text)
		}
		for _, n := range numbers {
			w.Int(*n)
		}
	}
	for id := range k.programmatic {
		w.Text(id)
	}
	return privatefile.Write(path, binary.LittleEndian.AppendUint64(w, xxh3.Hash(w)))
}

// readKept returns nil if the file is missing, damaged or of another format.
func readKept(path string) *kept {
	data, _ := os.ReadFile(path)
	end := len(data) - 8
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) != xxh3.Hash(data[:end]) {
		return nil
	}
	r := packed.Reader(data[:end])
	if string(r.Bytes()) != keptFormat {
		return nil
	}
	k := &kept{codex: string(r.Bytes()), since: time.Unix(r.Int(), 0), walked: time.Unix(r.Int(), 0), programmatic: map[string]bool{}}
	rows := make([]Row, r.Count())
	k.rows = make([]*Row, len(rows))
	for i := range rows {
		texts, numbers := rows[i].fields()
		// Most texts are those of the row before, whose memory they then share.
		before, _ := rows[max(i-1, 0)].fields()
		for field, text := range texts {
			if read := r.Bytes(); string(read) == *before[field] {
				*text = *before[field]
			} else {
				*text = string(read)
			}
		}
		for _, n := range numbers {
			*n = r.Int()
		}
		rows[i].Status, k.rows[i] = appserver.StatusNotLoaded, &rows[i]
	}
	for len(r) > 0 {
		k.programmatic[string(r.Bytes())] = true
	}
	return k
}

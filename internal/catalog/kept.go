package catalog

import (
	"encoding/binary"
	"os"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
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

// write uses a form of its own, which is read ten times quicker than JSON or gob.
func (k *kept) write(path string) error {
	var data []byte
	number := func(n int64) { data = binary.AppendVarint(data, n) }
	text := func(s string) { data = append(binary.AppendVarint(data, int64(len(s))), s...) }
	text(keptFormat)
	text(k.codex)
	number(k.since.Unix())
	number(k.walked.Unix())
	number(int64(len(k.rows)))
	for _, row := range k.rows {
		texts, numbers := row.fields()
		for _, s := range texts {
			text(*s)
		}
		for _, n := range numbers {
			number(*n)
		}
	}
	for id := range k.programmatic {
		text(id)
	}
	return privatefile.Write(path, binary.LittleEndian.AppendUint64(data, xxh3.Hash(data)))
}

// readKept returns nil if the file is missing, damaged or of another format.
func readKept(path string) *kept {
	data, _ := os.ReadFile(path)
	end := len(data) - 8
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) != xxh3.Hash(data[:end]) {
		return nil
	}
	// Every text shares this one's memory.
	all, at := string(data[:end]), 0
	number := func() int64 {
		n, size := binary.Varint(data[at:end])
		at += max(size, 0)
		return n
	}
	text := func() string {
		size := int(min(uint64(number()), uint64(len(all))))
		start := at
		at = min(at+size, end)
		return all[start:at]
	}
	if text() != keptFormat {
		return nil
	}
	k := &kept{codex: text(), since: time.Unix(number(), 0), walked: time.Unix(number(), 0), programmatic: map[string]bool{}}
	rows := make([]Row, min(uint64(number()), uint64(end)))
	k.rows = make([]*Row, len(rows))
	for i := range rows {
		texts, numbers := rows[i].fields()
		for _, s := range texts {
			*s = text()
		}
		for _, n := range numbers {
			*n = number()
		}
		rows[i].Status, k.rows[i] = appserver.StatusNotLoaded, &rows[i]
	}
	for at < end {
		k.programmatic[text()] = true
	}
	return k
}

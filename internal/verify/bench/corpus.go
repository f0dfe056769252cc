package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// The bytes that a thread of the corpus has on average: 450 MB and 32 MB in 5,000.
const threadBytes, messageBytes = 90_000, 6_400

// supply hands out a long text piece by piece, and begins again at its end.
type supply struct {
	text []byte
	at   int
}

// take ends its piece with a line.
func (s *supply) take(size int) string {
	if s.at+2*size+4096 > len(s.text) {
		s.at = 0
	}
	end := s.at + size + max(0, bytes.IndexByte(s.text[s.at+size:s.at+size+4096], '\n'))
	piece := s.text[s.at:end]
	s.at = end
	return strings.ToValidUTF8(strings.TrimSpace(string(piece)), "")
}

// corpus writes threads in a real vocabulary: the comments and the code of the Go tree.
type corpus struct {
	random              *rand.Rand
	prose, code, output supply
	paths               []string
	// said has a sample of the messages, and saidBytes counts them all.
	said      []remembered
	saidBytes int
}

type remembered struct{ Thread, Text string }

func newCorpus(ctx context.Context, seed uint64) (*corpus, error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	c := &corpus{random: rand.New(rand.NewPCG(seed, 0))}
	tree := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	err = fs.WalkDir(tree, ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.Contains(path, "testdata") {
			c.paths = append(c.paths, path)
		}
		return err
	})
	c.random.Shuffle(len(c.paths), func(i, j int) { c.paths[i], c.paths[j] = c.paths[j], c.paths[i] })
	for _, path := range c.paths {
		source, errRead := fs.ReadFile(tree, path)
		// Generated files and licences say the same over and over.
		if err = errors.Join(err, errRead); bytes.Contains(source, []byte("DO NOT EDIT")) {
			continue
		}
		_, source, _ = bytes.Cut(source, []byte("\n\n"))
		for line := range bytes.Lines(source) {
			if comment, is := bytes.CutPrefix(bytes.TrimLeft(line, "\t"), []byte("// ")); is {
				c.prose.text = append(c.prose.text, comment...)
			} else if len(line) < 200 {
				c.code.text = append(c.code.text, line...)
			}
		}
	}
	c.output.text = c.code.text
	return c, err
}

// about gives sizes that are mostly short and now and then long, as messages are.
func (c *corpus) about(mean int) int { return int(min(c.random.ExpFloat64(), 8) * float64(mean)) }

func (c *corpus) id(at time.Time) string {
	return fmt.Sprintf("%08x-%04x-7%03x-8%03x-%012x", at.UnixMilli()>>16, at.UnixMilli()&0xffff, c.random.IntN(1<<12), c.random.IntN(1<<12), c.random.Int64N(1<<48))
}

// rolloutWriter writes records as the current Codex does.
type rolloutWriter struct {
	*bufio.Writer
	file    *os.File
	thread  string
	at      time.Time
	ordinal int
	tokens  int
}

func quoted(text string) []byte {
	data, _ := jsonx.Marshal(text) // A string always encodes.
	return data
}

func createRollout(home, thread string, at time.Time, cwd, instructions string) (*rolloutWriter, error) {
	path := filepath.Join(home, "sessions", at.Format("2006/01/02"), "rollout-"+at.Format("2006-01-02T15-04-05")+"-"+thread+".jsonl")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	w := &rolloutWriter{Writer: bufio.NewWriterSize(file, 128<<10), file: file, thread: thread, at: at}
	w.record("session_meta", `{"id":%q,"timestamp":%q,"cwd":%q,"originator":"codex_cli_rs","cli_version":%q,"source":"cli","model_provider":%q,"base_instructions":{"text":%s},"history_mode":"paginated"}`,
		thread, at.Format(time.RFC3339), cwd, codextest.OldestVersion, codextest.DefaultProvider, quoted(instructions))
	return w, nil
}

func (w *rolloutWriter) record(kind, payload string, args ...any) {
	fmt.Fprintf(w, `{"timestamp":%q,"ordinal":%d,"type":%q,"payload":`, w.at.Format("2006-01-02T15:04:05.000Z"), w.ordinal, kind)
	fmt.Fprintf(w, payload+"}\n", args...)
	w.ordinal++
}

func (w *rolloutWriter) item(turn, kind, members string, args ...any) {
	w.record("event_msg", `{"type":"item_completed","thread_id":%q,"turn_id":%q,"item":{"type":%q,"id":"i%d",`+members+`}}`,
		append([]any{w.thread, turn, kind, w.ordinal}, args...)...)
}

func (w *rolloutWriter) prompt(turn, text string) {
	w.record("event_msg", `{"type":"task_started","turn_id":%q,"started_at":%d}`, turn, w.at.Unix())
	w.record("turn_context", `{"turn_id":%q,"cwd":"/work","approval_policy":"on-request","sandbox_policy":{"type":"read-only"},"model":%q,"summary":"auto"}`, turn, codextest.DefaultModel)
	w.record("response_item", `{"type":"message","role":"user","content":[{"type":"input_text","text":%s}]}`, quoted(text))
	w.item(turn, "UserMessage", `"content":[{"type":"text","text":%s,"text_elements":[]}]`, quoted(text))
}

func (w *rolloutWriter) command(turn, line, output string) {
	text := quoted(output)
	w.record("response_item", `{"type":"function_call","name":"exec_command","arguments":%s,"call_id":"c"}`, quoted(`{"cmd":`+string(quoted(line))+`}`))
	w.item(turn, "CommandExecution", `"command":["/bin/bash","-lc",%s],"cwd":"file:///work","parsed_cmd":[],"source":"agent","status":"completed","aggregated_output":%s,"exit_code":0`, quoted(line), text)
	w.record("response_item", `{"type":"function_call_output","call_id":"c","output":%s}`, text)
	w.count()
}

func (w *rolloutWriter) count() {
	const usage = `{"input_tokens":%d,"cached_input_tokens":0,"output_tokens":0,"reasoning_output_tokens":0,"total_tokens":%[1]d}`
	w.tokens += 1000
	w.record("event_msg", `{"type":"token_count","info":{"total_token_usage":%s,"last_token_usage":%s}}`, fmt.Sprintf(usage, w.tokens), fmt.Sprintf(usage, 1000))
}

func (w *rolloutWriter) reply(turn, text string) {
	w.item(turn, "AgentMessage", `"content":[{"type":"Text","text":%s}]`, quoted(text))
	w.record("response_item", `{"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]}`, quoted(text))
	w.count()
	w.record("event_msg", `{"type":"task_complete","turn_id":%q,"last_agent_message":%s}`, turn, quoted(text))
}

func (w *rolloutWriter) close() error {
	return errors.Join(w.Flush(), w.file.Close(), os.Chtimes(w.file.Name(), time.Time{}, w.at))
}

const turnsPerThread = 6

func (c *corpus) turn(w *rolloutWriter) {
	const perTurn, lineEnds = messageBytes / turnsPerThread, 110
	turn, path := c.id(w.at), c.paths[c.random.IntN(len(c.paths))]
	prompt := c.prose.take(20 + c.about(perTurn/6))
	reply := c.prose.take(20+c.about(perTurn/3)) + "\n\n```go\n" + c.code.take(c.about(perTurn/2-lineEnds)) + "\n```"
	w.prompt(turn, prompt)
	w.command(turn, "go test ./"+filepath.Dir(path), c.output.take(c.about((threadBytes-63_500)/turnsPerThread/2)))
	w.item(turn, "FileChange", `"changes":{%q:{"type":"add","content":""}},"status":"completed"`, "/work/"+path)
	w.reply(turn, reply)
	for _, text := range []string{prompt, reply} {
		if c.saidBytes += len(text); c.random.IntN(100) == 0 {
			c.said = append(c.said, remembered{w.thread, text})
		}
	}
}

// writeThreads spreads n threads over two years, and names half of them.
func (c *corpus) writeThreads(home string, n int) error {
	instructions := c.prose.take(20_000)
	var names []byte
	for i := range n {
		at := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * (730 * 24 * time.Hour / time.Duration(n)))
		w, err := createRollout(home, c.id(at), at, "/work", instructions)
		if err != nil {
			return err
		}
		for range 1 + c.random.IntN(2*turnsPerThread-1) {
			c.turn(w)
		}
		if err := w.close(); err != nil {
			return err
		}
		if i%2 == 0 {
			names = fmt.Appendf(names, `{"id":%q,"thread_name":%s,"updated_at":%q}`+"\n", w.thread, quoted(c.prose.take(1)), at.Format(time.RFC3339))
		}
	}
	return os.WriteFile(filepath.Join(home, "session_index.jsonl"), names, 0o600)
}

// writeHuge writes one rollout of 1 GB in about 100,000 records. It has a 79 MB
// record of each kind that grows so in use: a prompt with an image, a command's
// output, and a compaction.
func (c *corpus) writeHuge(home, word string) error {
	const size, record = 1_000_000_000, 79_000_000
	at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	w, err := createRollout(home, c.id(at), at, "/work", "")
	if err != nil {
		return err
	}
	turn, image := c.id(at), "data:image/png;base64,"+strings.Repeat("iVBORw0K", record/8)
	w.prompt(turn, "look at this")
	w.item(turn, "UserMessage", `"content":[{"type":"image","image_url":"%s"},{"type":"text","text":%q}]`, image, word)
	w.command(turn, "cat build.log", strings.Repeat(c.output.take(record/100), 90))
	w.record("compacted", `{"message":"","replacement_history":[{"type":"message","role":"user","content":[{"type":"input_image","image_url":"%s"}]}]}`, image)
	for written := int64(0); written < size && err == nil; {
		c.turn(w)
		w.command(turn, "make", c.output.take(50_000))
		written, err = w.file.Seek(0, 1)
	}
	return errors.Join(err, w.close())
}

package tools

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// LineTransport is MCP's transport for standard input and output, except that
// a line which is no message gets an error and does not end the session.
func LineTransport(in io.Reader, out io.Writer) mcp.Transport {
	shared := &lineWriter{out: out}
	return &mcp.IOTransport{Reader: &lineFilter{lines: bufio.NewReader(in), errors: shared}, Writer: shared, MaxLineLength: -1}
}

// lineWriter is given one whole line at a time.
type lineWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lineWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(line)
}

func (*lineWriter) Close() error { return nil }

// lineFilter passes on only the messages.
type lineFilter struct {
	lines  *bufio.Reader
	errors io.Writer
	passed bytes.Buffer
	err    error
}

func (*lineFilter) Close() error { return nil }

func (f *lineFilter) Read(into []byte) (int, error) {
	for f.passed.Len() == 0 {
		if f.err != nil {
			return 0, f.err
		}
		line, whole := f.readLine()
		var batch []jsonx.Raw
		switch line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); {
		case !whole:
			f.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is over %d MiB", mcp.DefaultMaxLineLength>>20))
		case len(line) == 0:
		case jsonx.Unmarshal(line, new(jsonx.Raw)) != nil:
			f.refuse(jsonrpc.CodeParseError, "the line is not JSON")
		case line[0] == '[' && jsonx.Unmarshal(line, &batch) == nil && len(batch) > 0:
			// Newer versions of MCP have no batches, and the SDK would end the session.
			for _, message := range batch {
				f.pass(message)
			}
		default:
			f.pass(line)
		}
	}
	return f.passed.Read(into)
}

// readLine drops a line that is too long as it comes.
func (f *lineFilter) readLine() (line []byte, whole bool) {
	for whole = true; ; {
		piece, err := f.lines.ReadSlice('\n')
		if whole = whole && len(line)+len(piece) <= mcp.DefaultMaxLineLength; whole {
			line = append(line, piece...)
		}
		if err != bufio.ErrBufferFull {
			f.err = err
			return line, whole
		}
	}
}

func (f *lineFilter) pass(message []byte) {
	if _, err := jsonrpc.DecodeMessage(message); err != nil {
		f.refuse(jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message")
		return
	}
	f.passed.Write(message)
	f.passed.WriteByte('\n')
}

func (f *lineFilter) refuse(code int, why string) {
	if _, err := fmt.Fprintf(f.errors, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why); err != nil {
		f.err = err
	}
}

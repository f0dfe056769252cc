//go:build !race

package threadfile_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/internal/threadfile"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// readerVariable makes a test binary read its standard input under limits, in the way that it names.
const readerVariable = "CODEXSUP_TEST_CAPPED_READER"

// bomb is a header, and one zstd frame that repeats a byte for 40 GiB.
func bomb(t *testing.T, repeated byte, windowLog byte) []byte {
	const blockSize, repeatBlock = 128 << 10, 1 << 1
	file := expect.Must(zstd.NewWriter(nil))(t).EncodeAll([]byte(line("codexsup_thread", `{"version":1}`)), nil)
	file = append(file, 0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog-10)<<3)
	for range 40 << 30 / blockSize {
		file = binary.LittleEndian.AppendUint32(file, blockSize<<3|repeatBlock|uint32(repeated)<<24)
	}
	return file
}

// readCapped has the kernel allow 128 MiB more of memory, 16 MiB of file and 5 s of processor time.
func readCapped(t *testing.T, reader string) {
	var used uint64
	_, status, _ := strings.Cut(string(expect.Must(os.ReadFile("/proc/self/status"))(t)), "VmData:")
	expect.Must(fmt.Sscan(status, &used))(t)
	for resource, limit := range map[int]uint64{syscall.RLIMIT_DATA: used<<10 + 128<<20, syscall.RLIMIT_FSIZE: 16 << 20, syscall.RLIMIT_CPU: 5, syscall.RLIMIT_CORE: 0} {
		expect.OK(t, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: limit, Max: limit}))
	}
	if reader == "trusting" {
		fmt.Println(expect.ErrOf(io.ReadAll(expect.Must(zstd.NewReader(os.Stdin))(t))))
		return
	}
	fmt.Println(expect.ErrOf(threadfile.Open(t.Context(), os.Stdin)))
}

func TestABombIsRefusedUnderAMemoryCap(t *testing.T) {
	if reader := os.Getenv(readerVariable); reader != "" {
		readCapped(t, reader)
		return
	}
	for name, c := range map[string]struct {
		reader string
		file   []byte
		want   string
	}{
		"one endless line":    {"ours", bomb(t, 'a', 23), threadfile.ErrTooLarge.Error()},
		"endless blank lines": {"ours", bomb(t, '\n', 23), threadfile.ErrTooLarge.Error()},
		"a window of 1 GiB":   {"ours", bomb(t, 'a', 30), threadfile.ErrDamaged.Error()},
		"deep nesting":        {"ours", handMade("", line("response_item", strings.Repeat("[", 12<<20))), threadfile.ErrDamaged.Error()},
		"the cap is in force": {"trusting", bomb(t, 'a', 23), "fatal error"},
	} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env, child.Stdin = append(os.Environ(), readerVariable+"="+c.reader, "GOMAXPROCS=1"), bytes.NewReader(c.file)
		if out, err := child.CombinedOutput(); !bytes.Contains(out, []byte(c.want)) || (err == nil) != (c.reader == "ours") {
			t.Errorf("%s: want %q, got %v:\n%.500s", name, c.want, err, out)
		}
	}
}

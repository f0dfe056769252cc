package codexsup_test

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// swell grows a stored thread to 1 GB, as screenshots and long outputs do. Each
// compaction keeps the images since the last, on one line of about 40 MB.
func swell(b *testing.B, path string) {
	file := expect.Must(os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0))(b)
	defer file.Close()
	out, random := bufio.NewWriter(file), rand.NewChaCha8([32]byte{})
	size := 0
	record := func(kind, format string, args ...any) {
		size += expect.Must(fmt.Fprintf(out, `{"timestamp":"2027-01-01T00:00:00.000Z","type":"`+kind+`","payload":`+format+"}\n", args...))(b)
	}
	var kept []string
	for turn := 1; size < 1e9 || len(kept) > 0; turn++ {
		id := fmt.Sprintf("01900000-0000-7000-8000-%012d", turn)
		picture := make([]byte, 300_000<<(turn%4))
		_, _ = random.Read(picture)
		url := "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture)
		prompt := `{"type":"message","role":"user","content":[{"type":"input_text","text":"look"},{"type":"input_image","image_url":"` + url + `"}]}`
		record("event_msg", `{"type":"task_started","turn_id":%q}`, id)
		record("response_item", "%s", prompt)
		record("event_msg", `{"type":"user_message","message":"look %d","images":["%s"]}`, turn, url)
		for call := range 100 {
			var output strings.Builder
			for range 200 {
				fmt.Fprintf(&output, `src/part%d.go:%d:\treturn \"value\", nil\n`, random.Uint64()%50, random.Uint64()%900)
			}
			record("response_item", `{"type":"function_call","name":"exec_command","arguments":"{}","call_id":"c%d-%d"}`, turn, call)
			record("response_item", `{"type":"function_call_output","call_id":"c%d-%d","output":"%s"}`, turn, call, &output)
		}
		record("event_msg", `{"type":"agent_message","message":"seen"}`)
		if kept = append(kept, prompt); size >= 1e9 {
			kept = kept[:1]
		}
		if len(kept) == 26 || size >= 1e9 {
			record("compacted", `{"message":"","replacement_history":[%s]}`, strings.Join(kept, ","))
			kept = nil
		}
		record("event_msg", `{"type":"task_complete","turn_id":%q}`, id)
	}
	expect.OK(b, out.Flush())
}

// peakMiB is the most that a process has had resident.
func peakMiB(b *testing.B, pid int) (peak float64) {
	_, status, _ := strings.Cut(string(expect.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))(b)), "VmHWM:")
	expect.Must(fmt.Sscan(status, &peak))(b)
	return peak / 1024
}

// cost is what some work took. The processor time includes that of the children
// that ended meanwhile, and the memory is this whole process's peak.
type cost struct{ seconds, cpuSeconds, mib float64 }

func costOf(b *testing.B, work func()) cost {
	cpu := func() (total time.Duration) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			expect.OK(b, syscall.Getrusage(who, &usage))
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		return total
	}
	debug.FreeOSMemory()
	expect.OK(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	start, used := time.Now(), cpu()
	work()
	return cost{time.Since(start).Seconds(), (cpu() - used).Seconds(), peakMiB(b, os.Getpid())}
}

// BenchmarkGigabyteThread is run with -benchtime 1x. The ratios are to reading
// the rollout and compressing it with zstd's default level, on one core.
func BenchmarkGigabyteThread(b *testing.B) {
	f := newFixture(b)
	thread := f.home.Add(codextest.Thread{})
	ref := codexsup.Ref{ThreadID: thread.ID}
	expect.Must(f.sup().Transcript(f.ctx, ref, codexsup.Page{}))(b) // Codex starts, and indexes the home.
	swell(b, thread.Path)
	resumed := func(id string) float64 {
		conn := f.home.Dial(b)
		defer conn.Close()
		expect.Must(conn.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: id}))(b)
		return peakMiB(b, conn.Info().PID)
	}
	for b.Loop() {
		var made codexsup.Imported
		export := costOf(b, func() { expect.Must(f.sup().Export(f.ctx, ref, io.Discard, codexsup.ExportOptions{}))(b) })
		rescue := costOf(b, func() { made = expect.Must(f.sup().Rescue(f.ctx, ref, codexsup.RescueOptions{}))(b) })
		plain := costOf(b, func() {
			file := expect.Must(os.Open(thread.Path))(b)
			defer file.Close()
			encoder := expect.Must(zstd.NewWriter(io.Discard, zstd.WithEncoderConcurrency(1)))(b)
			expect.Must(encoder.ReadFrom(file))(b)
			expect.OK(b, encoder.Close())
		})
		b.Log(made.Repairs)
		small, original := resumed(made.ThreadID), resumed(thread.ID)
		for unit, value := range map[string]float64{
			"compress-s": plain.seconds, "compress-cpu-s": plain.cpuSeconds,
			"export-x": export.seconds / plain.seconds, "export-cpu-x": export.cpuSeconds / plain.cpuSeconds, "export-MiB": export.mib,
			"rescue-x": rescue.seconds / plain.seconds, "rescue-cpu-x": rescue.cpuSeconds / plain.cpuSeconds, "rescue-MiB": rescue.mib,
			"codex-rescued-MiB": small, "codex-original-MiB": original, "codex-rescued-share": small / original,
		} {
			b.ReportMetric(value, unit)
		}
	}
}

package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// settling is longer than the server keeps spare connections and free memory.
const settling = 8 * time.Second

// vitals is what a server must give back once the load is gone.
type vitals map[vital]float64

type vital string

const (
	liveHeap    vital = "Live heap, MiB"
	privateSize vital = "Private resident memory, MiB"
	heapSize    vital = "Of that, the heap with its gaps"
	stackSize   vital = "Of that, stacks"
	runtimeSize vital = "Of that, at most, the Go runtime's tables"
	goroutines  vital = "Goroutines"
	descriptors vital = "Descriptors"
	children    vital = "Child processes"
)

func (h *host) vitals(ctx context.Context) (vitals, error) {
	const mebibyte = 1 << 20
	p := h.process()
	v := vitals{privateSize: p.private(), descriptors: float64(p.descriptors()), children: float64(len(p.children()))}
	series, err := h.metrics(ctx)
	v[goroutines] = series["goroutines"]
	for name, of := range map[vital]string{
		liveHeap: "heap_live_bytes", heapSize: `memory_bytes{use="heap"}`, stackSize: `memory_bytes{use="stacks"}`, runtimeSize: `memory_bytes{use="runtime"}`,
	} {
		v[name] = series[of] / mebibyte
		err = expect(err, v[name] > 0, "the metrics lack %s", of)
	}
	return v, err
}

func (h *host) metrics(ctx context.Context) (map[string]float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http"+strings.TrimPrefix(h.URL, "ws")+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+h.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	series, lines := map[string]float64{}, bufio.NewScanner(response.Body)
	for lines.Scan() {
		name, value, _ := strings.Cut(strings.TrimPrefix(lines.Text(), "codexsup_"), " ")
		series[name], _ = strconv.ParseFloat(value, 64) // a comment has none
	}
	return series, lines.Err()
}

// vitalsAtRest waits until the counts stand still.
func (h *host) vitalsAtRest(ctx context.Context) (now vitals, err error) {
	sleep(ctx, settling)
	err = until(ctx, settling/2, func(ctx context.Context) error {
		before := now
		now, err = h.vitals(ctx)
		still := now[goroutines] == before[goroutines] && now[descriptors] == before[descriptors] && now[children] == before[children]
		return expect(err, still, "the server does not come to rest")
	})
	return now, err
}

// compare gives a row for each vital, and a violation for each that grew.
// Caches fill under load, so memory has some room.
func (before vitals) compare(after vitals) (rows [][]string, violations []string) {
	room := vitals{liveHeap: 2, privateSize: before[privateSize] / 2, goroutines: 0, descriptors: 0, children: 0}
	short := func(value float64) string { return fmt.Sprintf("%.3g", value) }
	for _, v := range []vital{liveHeap, privateSize, heapSize, stackSize, runtimeSize, goroutines, descriptors, children} {
		row := []string{string(v), short(before[v]), short(after[v]), "", ""}
		if more, bounded := room[v]; bounded {
			met := after[v] <= before[v]+more
			if row[3], row[4] = short(before[v]+more), verdict(met); !met {
				violations = append(violations, fmt.Sprintf("%s went from %s to %s", v, row[1], row[2]))
			}
		}
		rows = append(rows, row)
	}
	return rows, violations
}

package main

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	// onVariable has one character for each mutant of the sample, 1 if it is on.
	onVariable = "CODEXSUP_MUTANTS"
	// reachedVariable names a file that gets the number of each mutant that is reached.
	reachedVariable = "CODEXSUP_MUTANTS_REACHED"
)

// switchSource joins each mutated package. It also ends a mutant that
// allocates in an endless loop, before that takes the machine's memory.
const switchSource = `package %s

import (
	"fmt"
	"os"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

var (
	mutantsOn      = os.Getenv("` + onVariable + `")
	mutantsReached = make([]atomic.Bool, len(mutantsOn))
	mutantsLog, _  = os.OpenFile(os.Getenv("` + reachedVariable + `"), os.O_WRONLY|os.O_APPEND, 0)
)

func mutantOn(i int) bool {
	if !mutantsReached[i].Load() && !mutantsReached[i].Swap(true) {
		fmt.Fprintln(mutantsLog, i)
	}
	return mutantsOn[i] == '1'
}

func init() {
	go func() {
		used := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
		for range time.Tick(250 * time.Millisecond) {
			if metrics.Read(used); used[0].Value.Uint64() > 3<<29 {
				panic("the test has taken 1.5 GiB")
			}
		}
	}()
}
`

// switched is the source of file with each of its mutants behind a switch.
// Every line keeps its number.
func switched(file string, source []byte, sample []site) []byte {
	type insertion struct {
		at   int
		text string
	}
	var insertions []insertion
	for i, s := range sample {
		if s.file != file {
			continue
		}
		before, after := "mutantOn(%d) != (", ")"
		if s.change == drop {
			before, after = "if !mutantOn(%d) { ", " }"
		}
		insertions = append(insertions, insertion{s.start, fmt.Sprintf(before, i)}, insertion{s.end, after})
	}
	slices.SortFunc(insertions, func(a, b insertion) int { return cmp.Compare(b.at, a.at) })
	source = slices.Clone(source)
	for _, in := range insertions {
		source = slices.Insert(source, in.at, []byte(in.text)...)
	}
	return source
}

// writeOverlay returns the file for the go command's -overlay flag.
func writeOverlay(scratch string, sample []site) (string, error) {
	sources := map[string][]byte{}
	for _, dir := range mutated {
		sources[dir+"/mutantswitch.go"] = fmt.Appendf(nil, switchSource, path.Base(dir))
	}
	for _, s := range sample {
		source, err := os.ReadFile(s.file)
		if err != nil {
			return "", err
		}
		sources[s.file] = switched(s.file, source, sample)
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for file, source := range sources {
		overlay.Replace[file] = filepath.Join(scratch, fmt.Sprint(len(overlay.Replace), ".go"))
		if err := os.WriteFile(overlay.Replace[file], source, 0o600); err != nil {
			return "", err
		}
	}
	encoded, err := jsonx.Marshal(overlay)
	if err != nil {
		return "", err
	}
	file := filepath.Join(scratch, "overlay.json")
	return file, os.WriteFile(file, encoded, 0o600)
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// process is a process id. One that has ended reads as empty.
type process int

func (p process) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }

func (p process) status(field string) string {
	data, _ := os.ReadFile(p.path("status"))
	_, rest, _ := strings.Cut("\n"+string(data), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

func (p process) mebibytes(field string) float64 {
	kibibytes, _ := strconv.ParseFloat(strings.TrimSuffix(p.status(field), " kB"), 64)
	return kibibytes / 1024
}

func (p process) resident() float64 { return p.mebibytes("VmRSS") }

// private leaves out the pages of the program's file, which come in as code
// first runs, and which all its processes share.
func (p process) private() float64 { return p.mebibytes("RssAnon") }

func (p process) residentWithChildren() float64 {
	sum := p.resident()
	for _, child := range p.children() {
		sum += child.residentWithChildren()
	}
	return sum
}

func (p process) children() (children []process) {
	lists, _ := filepath.Glob(p.path("task/*/children"))
	for _, list := range lists {
		data, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(data)) {
			if pid, err := strconv.Atoi(field); err == nil {
				children = append(children, process(pid))
			}
		}
	}
	return children
}

func (p process) descriptors() int {
	entries, _ := os.ReadDir(p.path("fd"))
	return len(entries)
}

// itself is the server's own process, which may be the child of a small
// launcher, as OpenClaw's is.
func (p process) itself() process {
	largest := p
	for _, child := range p.children() {
		if inner := child.itself(); strings.HasPrefix(child.status("Name"), "openclaw") && inner.resident() > largest.resident() {
			largest = inner
		}
	}
	return largest
}

package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// printTable prints a Markdown table under a heading, unless it has no rows.
func printTable(out io.Writer, heading string, columns []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(out, "\n### %s\n\n| %s |\n|%s\n", heading, strings.Join(columns, " | "), strings.Repeat(" --- |", len(columns)))
	for _, row := range rows {
		fmt.Fprintf(out, "| %s |\n", strings.Join(row, " | "))
	}
}

// number keeps three significant digits, and all those before the point.
func number(x float64) string {
	if x == 0 {
		return "0"
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(math.Abs(x))))), 64)
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

// machine describes the hardware, and how busy it is now.
func machine() string {
	field := func(file, name string) string {
		data, _ := os.ReadFile(file)
		_, rest, _ := strings.Cut(string(data), name)
		value, _, _ := strings.Cut(rest, "\n")
		return strings.Trim(value, ": \t")
	}
	memory, _ := strconv.ParseFloat(strings.TrimSuffix(field("/proc/meminfo", "MemTotal"), " kB"), 64)
	load, _, _ := strings.Cut(field("/proc/loadavg", ""), " ")
	return fmt.Sprintf("%d cores of %s, %.0f GiB, Linux %s, %s, load average %s at the start",
		runtime.NumCPU(), field("/proc/cpuinfo", "model name"), memory/(1<<20), field("/proc/sys/kernel/osrelease", ""), runtime.Version(), load)
}

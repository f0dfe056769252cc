// Command tally reads the output of go test -json. It prints each package's result
// and all that a failed test wrote, and fails if a test was skipped unexpectedly.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

type event struct{ Action, Package, Test, Output string }

func main() {
	maySkip := flag.String("may-skip", "^$", "a regular expression for the `PACKAGE TEST` names that may be skipped")
	flag.Parse()
	if err := tally(os.Stdin, os.Stdout, regexp.MustCompile(*maySkip)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func tally(in io.Reader, out io.Writer, maySkip *regexp.Regexp) error {
	written, ends := map[string][]byte{}, map[string]int{}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		var e event
		if err := jsonx.Unmarshal(lines.Bytes(), &e); err != nil {
			return err
		}
		switch name := e.Package + " " + e.Test; {
		case e.Test == "":
			if e.Output != "PASS\n" {
				fmt.Fprint(out, e.Output)
			}
		case e.Action == "output":
			written[name] = append(written[name], e.Output...)
		case e.Action == "pass", e.Action == "skip" && maySkip.MatchString(name):
			ends[e.Action]++
			delete(written, name)
		case e.Action == "fail", e.Action == "skip":
			ends["bad"]++
			fmt.Fprintf(out, "%s", written[name])
			delete(written, name)
		}
	}
	// A panic or a timeout leaves tests without an end.
	for _, output := range written {
		fmt.Fprintf(out, "%s", output)
	}
	fmt.Fprintf(out, "%d tests passed, and %d are left to another step\n", ends["pass"], ends["skip"])
	if ends["bad"] > 0 {
		return fmt.Errorf("%d tests failed or were skipped", ends["bad"])
	}
	return lines.Err()
}

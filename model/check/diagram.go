package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/model"
)

// Transition is a change of a Chat's state. An empty state is no Chat.
type Transition struct {
	From, To model.State
	Cause    string
}

// Diagram is the set of transitions that a search saw.
type Diagram map[Transition]bool

func (d Diagram) add(from, to model.State, cause string) { d[Transition{from, to, cause}] = true }

// Mermaid draws the diagram.
func (d Diagram) Mermaid() string {
	node := func(s model.State) string { return cmp.Or(strings.ReplaceAll(string(s), "-", "_"), "[*]") }
	causes := map[string][]string{}
	for t := range d {
		arrow := node(t.From) + " --> " + node(t.To)
		causes[arrow] = append(causes[arrow], t.Cause)
	}
	var b strings.Builder
	b.WriteString("stateDiagram-v2\n")
	for _, arrow := range slices.Sorted(maps.Keys(causes)) {
		slices.Sort(causes[arrow])
		fmt.Fprintf(&b, "    %s: %s\n", arrow, strings.Join(causes[arrow], ", "))
	}
	return b.String()
}

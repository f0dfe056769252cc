package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/verify/expect"
)

const example = `package p

func f(n int) {
	m := n
	for i := 0; i < n; i++ {
		m++
		m++
	}
	switch m {
	case 1:
		panic("one")
	}
	switch {
	case m > 1, n > 1:
		g(func() { if n == 2 { m = 0 } })
	}
}
`

func sitesOf(t *testing.T, source string) []site {
	t.Helper()
	sites, err := sitesIn("p/f.go", []byte(source))
	expect.OK(t, err)
	return sites
}

func names(sites []site) (names []string) {
	for _, s := range sites {
		names = append(names, s.name)
	}
	return names
}

func TestEachSiteGetsASwitch(t *testing.T) {
	want := strings.NewReplacer(
		"m++\n\t\tm++", "if !mutantOn(0) { m++ }\n\t\tif !mutantOn(1) { m++ }",
		"m > 1, n > 1", "mutantOn(2) != (m > 1), mutantOn(3) != (n > 1)",
		"g(func() { if n == 2 { m = 0 } })", "if !mutantOn(4) { g(func() { if mutantOn(5) != (n == 2) { if !mutantOn(6) { m = 0 } } }) }",
	).Replace(example)
	if got := string(switched("p/f.go", []byte(example), sitesOf(t, example))); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTheSampleStaysAsCodeMoves(t *testing.T) {
	sites := sitesOf(t, example)
	if all := names(draw(sites, 1, 100)); len(slices.Compact(all)) != len(sites) {
		t.Errorf("two sites share a name: %v", all)
	}
	moved := sitesOf(t, strings.Replace(example, "func f", "var v int\n\nfunc f", 1))
	slices.Reverse(moved)
	if before, after := names(draw(sites, 1, 3)), names(draw(moved, 1, 3)); len(before) != 3 || !slices.Equal(before, after) {
		t.Errorf("the sample was %v and is %v", before, after)
	}
}

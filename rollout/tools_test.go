package rollout_test

import (
	"errors"
	"testing"

	"github.com/codexsup/go-sdk/rollout"
)

func TestToolsDifferByAllButSpellingAndTwoDefaults(t *testing.T) {
	read := func(tools string) (rollout.Meta, error) {
		return rollout.ReadMeta(t.Context(), write(t, meta(threadID, "p", `"dynamic_tools":[`+tools+`]`)))
	}
	const plain = `{"inputSchema":{"a":1,"b":9007199254740992},"name":"t"}`
	base := must(read(plain))
	if len(base.Tools) != 1 || base.Tools[0].Name != "t" || string(base.Tools[0].Declaration) != plain {
		t.Fatalf("tools = %s", base.Tools)
	}
	for tools, same := range map[string]bool{
		`{ "name":"\u0074", "inputSchema":{"b":9007199254740992,"a":1} }`:                                  true,
		`{"inputSchema":{"a":1,"b":9007199254740992},"name":"t","deferLoading":false,"outputSchema":null}`: true,
		`{"inputSchema":{"a":1,"b":9007199254740992},"name":"t","deferLoading":true}`:                      false,
		`{"inputSchema":{"a":1,"b":9007199254740992},"name":"t","outputSchema":{}}`:                        false,
		`{"inputSchema":{"a":1,"b":9007199254740992},"name":"t","novelty":null}`:                           false,
		`{"inputSchema":{"a":1,"b":9007199254740992,"deferLoading":false},"name":"t"}`:                     false,
		`{"inputSchema":{"a":1,"b":9007199254740993},"name":"t"}`:                                          false,
		plain + "," + plain: false,
		"":                  false,
	} {
		if got := must(read(tools)); (got.ToolsDigest == base.ToolsDigest) != same {
			t.Errorf("%s reads as %s; same should be %t", tools, got.Tools, same)
		}
	}
	for _, tools := range []string{`1`, `null`, `{}`, `{"name":"t","deferLoading":"no"}`, `{"name":"n","tools":[{}]}`} {
		if _, err := read(tools); !errors.Is(err, rollout.ErrMalformed) {
			t.Errorf("%s: got %v", tools, err)
		}
	}
}

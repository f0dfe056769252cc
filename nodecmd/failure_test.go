package nodecmd_test

import (
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/nodecmd"
)

func TestOnlyACursorThatIsSafeToPasteLeadsPastATurn(t *testing.T) {
	for cursor, safe := range map[string]bool{
		"": true, `{"turnId":"t","includeAnchor":false}`: true,
		"it's": false, "two\nlines": false, strings.Repeat("x", 4097): false,
	} {
		if past, ok := nodecmd.CursorPast(nodecmd.OversizedTurn(cursor)); ok != safe || ok && past != cursor {
			t.Errorf("%.40q reads as %.40q, %t", cursor, past, ok)
		}
	}
	if past, ok := nodecmd.CursorPast("the reply is too large"); ok {
		t.Errorf("another refusal reads as the cursor %q", past)
	}
}

package gateway

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// scramble fills about three in four of a value's members, so a member that is
// added to a row is covered without a word here.
func scramble(r *rand.Rand, v reflect.Value) {
	if v.Kind() != reflect.Struct && r.IntN(4) == 0 {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			scramble(r, v.Field(i))
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		scramble(r, v.Elem())
	case reflect.Slice:
		n := r.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			scramble(r, v.Index(i))
		}
	case reflect.String:
		pieces := []string{"a", `"`, `\`, "\n", "\x00", "\x7f", "<&>", "é", "𝄞", "\u2028", "\xff", "\xe2\x80"}
		v.SetString(pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))])
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(r.Int64N(2000) - 1000)
	}
}

func TestHandWrittenRepliesMatchTheirTags(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		for _, reply := range []jsonx.Appender{new(catalogListResult), new(listResult), new(catalogHostEvent), new(hostEvent)} {
			scramble(r, reflect.ValueOf(reply).Elem())
			expect.Same(t, "the reply", string(reply.AppendJSON(nil)), string(expect.Must(jsonx.Marshal(reply))(t)))
		}
	}
}

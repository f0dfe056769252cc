package node

import (
	"context"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Word is all that the methods of these tests carry.
type Word struct {
	Text string `json:"text"`
}

// The methods of these tests. Shout writes, under an opt-in of its own.
var (
	Echo  = nodecmd.DefineStream[Word, Word, Word, Word]("codexsup.test.echo", nodecmd.Reads)
	Shout = nodecmd.Define[Word, Word]("codexsup.test.shout", "shouts")
)

func init() {
	handleStream(Echo, func(_ *node, _ context.Context, prefix Word, s stream[Word, Word]) (Word, error) {
		for word, err := range s.input {
			if err == nil {
				err = s.push(Word{prefix.Text + word.Text})
			}
			if err != nil {
				return Word{}, err
			}
		}
		return Word{"that was all"}, nil
	})
	handle(Shout, func(_ *node, ctx context.Context, word Word) (Word, error) {
		switch word.Text {
		case "":
			return Word{}, codexsup.ErrNotFound.Errorf("nothing \x1b[2Jto shout")
		case "hang":
			<-ctx.Done()
			return Word{}, codexsup.ErrUncertain
		}
		return Word{strings.ToUpper(word.Text)}, nil
	})
}

package said

// Ledger is a rollout's turns, and all that is needed to go on reading where
// the last reading ended. All but the turns can be stored as JSON.
type Ledger struct {
	// Offset is where the next line starts, and Lines counts those before it.
	Offset int64
	Lines  int

	Paginated bool
	// Created is the Unix second of the header.
	Created int64
	Turns   []Turn `json:"-"`
	// Open is true while the last turn has begun by an event and not ended.
	Open bool
	// Copied is when the last turn began, if a fork copied it with a new time.
	Copied int64
	// Opening is the first line of the first prompt.
	Opening string

	Model string
	// Total is what the thread had used at the last count, inherited use included.
	Total Tokens
	// Answered is true once the model has said or done something in this file.
	Answered bool
}

// Turn is one turn of a rollout.
type Turn struct {
	ID string
	// Start is the offset of its first record.
	Start int64
	// Alike is set where the id is only a line's number, and so differs in a fork's copy.
	Alike string
	Spent []Spend
}

// Spend is the tokens of one model in one quarter of an hour, which is as fine as time zones are.
type Spend struct {
	Quarter int64
	Model   string
	Tokens  Tokens
}

// QuarterHour is the unit of [Spend.Quarter], in seconds.
const QuarterHour = 15 * 60

// Tokens is the input, the cached part of it, and the output.
type Tokens [3]int64

// Add adds more.
func (t *Tokens) Add(more Tokens) {
	for i := range t {
		t[i] += more[i]
	}
}

// Sum is the input and the output.
func (t Tokens) Sum() int64 { return t[0] + t[2] }

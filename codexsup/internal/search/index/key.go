package index

import (
	"math"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/said"
)

// kinds has the name of each [said.Kind].
var kinds = []api.HitKind{api.HitTitle, api.HitUser, api.HitAssistant, api.HitCommand, api.HitFile}

// Known reports whether there is such a kind of hit.
func Known(k api.HitKind) bool { return slices.Contains(kinds, k) }

// key is a passage's row id in FTS5. It holds all that is needed for a first
// ranking, so that a common word costs no look-up for each of its passages.
// From the top it has a bit for titles, the rollout's id, the passage's number
// in it, its kind and its length. Keys thus fall from titles to old rollouts.
type key int64

const (
	lengthBits, kindBits, numberBits = 4, 3, 22

	numberShift  = lengthBits + kindBits
	rolloutShift = numberShift + numberBits
	titleBit     = 1 << 62

	// maxPassages is the most that are kept of one rollout.
	maxPassages = 1 << numberBits
	// shortest is the number of words below which all lengths count the same.
	shortest = 8
)

func newKey(rollout int64, number int, k said.Kind, words int) key {
	// The length is in steps of half an octave.
	length := min(int64(2*math.Log2(float64(max(words, shortest))/shortest)), 1<<lengthBits-1)
	packed := key(rollout<<rolloutShift | int64(number)<<numberShift | int64(k)<<lengthBits | length)
	if k == said.Title {
		packed |= titleBit
	}
	return packed
}

func (k key) rollout() int64 { return int64(k&^titleBit) >> rolloutShift }

func (k key) number() int { return int(k>>numberShift) & (maxPassages - 1) }

func (k key) kind() said.Kind { return said.Kind(k>>lengthBits) & (1<<kindBits - 1) }

// class is the kind and the length together.
func (k key) class() int { return int(k) & (1<<numberShift - 1) }

func (k key) words() float64 { return shortest * math.Exp2((float64(k&(1<<lengthBits-1))+0.5)/2) }

// blockID is the id of the block that begins with that passage.
func blockID(rollout int64, number int) int64 { return rollout<<numberBits | int64(number) }

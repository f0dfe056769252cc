package proc

import "math"

// FileLimit is how many files a child may have open. Windows sets no limit.
func FileLimit() int { return math.MaxInt32 }

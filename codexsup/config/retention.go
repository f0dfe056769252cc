package config

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/json5"
)

const day = float64(24 * time.Hour)

// The unit "" is that of a bare number.
var (
	ages = map[string]float64{
		"": day, "d": day, "h": float64(time.Hour), "m": float64(time.Minute), "s": float64(time.Second), "ms": float64(time.Millisecond),
	}
	sizes = map[string]float64{
		"": 1, "b": 1, "k": 1 << 10, "kb": 1 << 10, "m": 1 << 20, "mb": 1 << 20, "g": 1 << 30, "gb": 1 << 30, "t": 1 << 40, "tb": 1 << 40,
	}
	amounts = regexp.MustCompile(`^(?:[\d.]+|(?:[\d.]+[a-z]+)+)$`)
	amount  = regexp.MustCompile(`([\d.]+)([a-z]*)`)
)

func retention(f field) codexsup.Retention {
	bounds := codexsup.Retention{
		MaxAge:   time.Duration(f.at("pruneAfter").quantity(ages, `an age such as "30d" or "12h"`)),
		MaxChats: f.at("maxEntries").integer(1, math.MaxInt32),
		MaxBytes: f.at("maxDiskBytes").quantity(sizes, `a size such as "500mb"`),
	}
	if f.at("mode").oneOf("enforce", "warn") == "warn" {
		return codexsup.Retention{}
	}
	return bounds
}

// quantity reads a number, or a sum such as "1h30m". false is no bound.
func (f field) quantity(units map[string]float64, example string) int64 {
	total := math.NaN()
	switch {
	case !f.present(), f.value.Is(json5.Bool) && !f.value.Bool:
		return 0
	case f.value.Is(json5.Number):
		total = f.value.Number * units[""]
	case f.value.Is(json5.String):
		total = sum(strings.ToLower(f.text()), units)
	}
	if math.IsNaN(total) || total < 0 {
		f.fail("expected %s", example)
		return 0
	}
	return int64(min(math.Ceil(total), 1<<62))
}

// sum returns NaN for a text that is no quantity.
func sum(text string, units map[string]float64) (total float64) {
	if !amounts.MatchString(text) {
		return math.NaN()
	}
	for _, part := range amount.FindAllStringSubmatch(text, -1) {
		n, err := strconv.ParseFloat(part[1], 64)
		if err != nil || units[part[2]] == 0 {
			return math.NaN()
		}
		total += n * units[part[2]]
	}
	return total
}

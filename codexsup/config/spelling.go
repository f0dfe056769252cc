package config

import "strings"

// nearest returns the key that typed is most likely a slip for, or "".
func nearest(typed string, keys []string) string {
	best, least := "", 3
	for _, key := range keys {
		if len(typed) >= len(key)+least {
			continue
		}
		if d := distance(strings.ToLower(typed), strings.ToLower(key)); d < least {
			best, least = key, d
		}
	}
	return best
}

// distance counts the bytes to add, drop or change to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// isSlip is stricter than nearest, for an object that may hold other programs' keys.
func isSlip(typed, key string) bool {
	if len(key) < 4 || len(typed) > len(key)+1 {
		return false
	}
	typed, key = strings.ToLower(typed), strings.ToLower(key)
	for i := range len(key) - 1 {
		if typed == key[:i]+key[i+1:i+2]+key[i:i+1]+key[i+2:] {
			return true
		}
	}
	return distance(typed, key) <= 1
}

package text

import (
	"iter"
	"strings"
)

// closest returns the candidate that name is most likely a slip for, or ""
// when none is near. The order of the candidates does not matter.
func closest(name string, candidates iter.Seq[string]) string {
	lower := strings.ToLower(name)
	best, bestDistance := "", min(3, len(name)/3)
	for candidate := range candidates {
		if gap := len(candidate) - len(name); gap > bestDistance || -gap > bestDistance {
			continue
		}
		d := distance(lower, strings.ToLower(candidate), bestDistance)
		if d < bestDistance || d == bestDistance && (best == "" || candidate < best) {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// Suggest returns a remedy that offers the closest candidate, or else the fallback.
func Suggest(name string, candidates iter.Seq[string], fallback string) string {
	if likely := closest(name, candidates); likely != "" {
		return "did you mean " + likely + "?"
	}
	return fallback
}

// DidYouMean returns a suffix for a message that offers the closest
// candidate, or "".
func DidYouMean(name string, candidates iter.Seq[string]) string {
	if suggestion := Suggest(name, candidates, ""); suggestion != "" {
		return "; " + suggestion
	}
	return ""
}

// distance is the edit distance, or any larger number once that exceeds limit.
func distance(a, b string, limit int) int {
	row := make([]int, 0, 64)
	for j := range len(b) + 1 {
		row = append(row, j)
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		lowest := row[0]
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
			lowest = min(lowest, row[j+1])
		}
		if lowest > limit {
			return lowest
		}
	}
	return row[len(b)]
}

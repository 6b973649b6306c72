package fit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
)

// Cause is one problem, with all the nodes that have it.
type Cause struct {
	Check   string    `json:"check"`
	Answer  Answer    `json:"answer"`
	By      Component `json:"by"`
	Summary string    `json:"summary"`
	// Nodes is sorted.
	Nodes []string `json:"nodes"`
}

// String returns a form like "2 nodes: too little free CPU (NodeResourcesFit)".
func (c Cause) String() string {
	return fmt.Sprintf("%s: %s (%s)", text.Count(len(c.Nodes), "node"), c.Summary, c.Check)
}

// Causes sums up the nodes whose answer is not Yes, with the commonest cause
// first. A node with several reasons is counted under each.
func (s *Survey) Causes() []Cause {
	if s.isEmpty() {
		return nil
	}
	var causes []Cause
	positions := map[[3]string]int{}
	for _, miss := range s.misses() {
		for _, reason := range miss.Reasons {
			key := [3]string{reason.Check, string(reason.Answer), reason.Summary}
			i, seen := positions[key]
			if !seen {
				i, positions[key] = len(causes), len(causes)
				causes = append(causes, Cause{Check: reason.Check, Answer: reason.Answer, By: reason.By, Summary: reason.Summary})
			}
			if nodes := causes[i].Nodes; len(nodes) == 0 || nodes[len(nodes)-1] != miss.Node {
				causes[i].Nodes = append(causes[i].Nodes, miss.Node)
			}
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(a.Answer, b.Answer), cmp.Compare(len(b.Nodes), len(a.Nodes)))
	})
	return causes
}

// NearestMisses returns at most limit of the nodes whose answer is not Yes,
// with the nearest first: those that may fit, then those with the fewest
// reasons that are not [Reason.Temporary], those that the pod and its volumes select,
// those with the fewest reasons in all, and those with the smallest lack of resources.
func (s *Survey) NearestMisses(limit int) []NodeVerdict {
	if s.isEmpty() {
		return nil
	}
	misses := slices.Clone(s.misses())
	slices.SortStableFunc(misses, func(a, b NodeVerdict) int {
		x, y := a.distance(), b.distance()
		return slices.Compare(x[:], y[:])
	})
	misses = slices.Clone(misses[:max(0, min(limit, len(misses)))])
	for i := range misses {
		misses[i].Reasons = slices.Clone(misses[i].Reasons)
	}
	return misses
}

// distance measures a verdict by the criteria of NearestMisses, in their order.
func (v Verdict) distance() [4]float64 {
	var lasting, unselected, refusals, shortfall float64
	for i, reason := range v.Reasons {
		// Two checks can find one problem, such as a cordon and its taint.
		if reason.Answer != No || slices.ContainsFunc(v.Reasons[:i], func(earlier Reason) bool { return earlier.Summary == reason.Summary }) {
			continue
		}
		refusals, shortfall = refusals+1, shortfall+reason.Shortfall
		if !reason.Temporary {
			lasting++
		}
		switch reason.Check {
		case nodeNameCheck.name, nodeAffinityCheck.name, volumeBindingCheck.name, volumeZoneCheck.name:
			unselected++
		}
	}
	return [4]float64{lasting, unselected, refusals, shortfall}
}

// String returns how many nodes fit, the causes on the others, and if no node
// fits, the nearest miss.
func (s *Survey) String() string {
	lines := []string{fmt.Sprintf("the pod fits %d of %s", s.Count(), text.Count(s.Total(), "node"))}
	if undecided := len(s.Nodes(Unknown)); undecided > 0 {
		lines[0] += fmt.Sprintf(", and may fit %d more", undecided)
	}
	for _, cause := range s.Causes() {
		lines = append(lines, "  "+cause.String())
	}
	if s.Count() == 0 {
		for _, miss := range s.NearestMisses(1) {
			lines = append(lines, withReasons("the nearest miss is "+text.Printable(miss.Node), miss.Reasons))
		}
	}
	return strings.Join(lines, "\n")
}

// MarshalJSON writes the answer, the nodes that fit or may fit, the causes on
// the others, and the three nearest misses.
func (s *Survey) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Answer        Answer        `json:"answer"`
		Total         int           `json:"total"`
		Fits          []string      `json:"fits"`
		MayFit        []string      `json:"mayFit,omitempty"`
		Causes        []Cause       `json:"causes,omitempty"`
		NearestMisses []NodeVerdict `json:"nearestMisses,omitempty"`
	}{s.Answer(), s.Total(), append([]string{}, s.Nodes(Yes)...), s.Nodes(Unknown), s.Causes(), s.NearestMisses(3)})
}

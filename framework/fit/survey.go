package fit

import (
	"sync"

	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/text"
)

// Survey is one pod's answers on every node, at one moment: later changes to
// the cluster or to the pod do not reach it. It builds the text of a reason only when that is asked for. It is
// safe for concurrent use, and a nil Survey has no nodes.
//
// To store or compare a Survey, marshal it to JSON. That is a summary, and
// cannot be read back into one.
type Survey struct {
	inquiry      *inquiry
	yes, unknown nodeSet
	// misses has the verdicts of the other nodes, sorted by name.
	misses func() []NodeVerdict
}

// NodeVerdict is the verdict on one of several nodes.
type NodeVerdict struct {
	Node string `json:"node"`
	Verdict
}

// String returns the node and its answer, and below them a line for each reason.
func (v NodeVerdict) String() string { return text.Printable(v.Node) + ": " + v.Verdict.String() }

// Survey is [Cluster.Check] for every node.
func (c *Cluster) Survey(pod inference.PodInfo) (*Survey, error) {
	q, err := c.inquire(pod, Scheduler)
	if err != nil {
		return nil, err
	}
	return q.survey(), nil
}

func (q *inquiry) survey() *Survey {
	s := &Survey{inquiry: q}
	s.yes, s.unknown = q.sift()
	s.misses = sync.OnceValue(func() (misses []NodeVerdict) {
		for _, name := range q.namesOf(q.allNodes().removeAll(s.yes)) {
			misses = append(misses, NodeVerdict{name, q.verdict(name)})
		}
		return misses
	})
	return s
}

func (s *Survey) isEmpty() bool { return s == nil || s.inquiry == nil }

// Count returns the number of nodes whose answer is Yes.
func (s *Survey) Count() int {
	if s.isEmpty() {
		return 0
	}
	return s.yes.count()
}

// Total returns the number of nodes that were surveyed.
func (s *Survey) Total() int {
	if s.isEmpty() {
		return 0
	}
	return s.inquiry.present.size
}

// Answer says whether the pod fits anywhere: Yes if it does on some node, or
// else Unknown if it may on some node, or else No.
func (s *Survey) Answer() Answer {
	switch {
	case s.Count() > 0:
		return Yes
	case s.isEmpty() || s.unknown.count() > 0:
		return Unknown
	}
	return No
}

// Nodes returns the names of the nodes that have an answer, sorted.
func (s *Survey) Nodes(answer Answer) []string {
	if s.isEmpty() {
		return nil
	}
	switch q := s.inquiry; answer {
	case Yes:
		return q.namesOf(s.yes)
	case Unknown:
		return q.namesOf(s.unknown)
	case No:
		return q.namesOf(q.allNodes().removeAll(s.yes).removeAll(s.unknown))
	}
	return nil
}

// Verdict returns the answer on one node, with its reasons. It is Unknown for a
// node that the cluster did not have.
func (s *Survey) Verdict(node string) Verdict {
	if s.isEmpty() {
		return (&inquiry{state: &state{}, asked: Scheduler}).verdict(node)
	}
	return s.inquiry.verdict(node)
}

package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/text"
)

// report collects what the checks find on one node. A check gives it a function that builds the reason,
// because a survey needs the answer for thousands of nodes and the text for only a few.
type report struct {
	answer     Answer
	wantsWords bool
	reasons    []Reason

	// The check that is running, for the reasons that it adds.
	check string
	by    Component
}

func wordedReport(check string, by Component) *report {
	return &report{answer: Yes, wantsWords: true, check: check, by: by}
}

func (r *report) no(word func() Reason) { r.add(No, word) }

func (r *report) unknown(word func() Reason) { r.add(Unknown, word) }

func (r *report) add(answer Answer, word func() Reason) {
	r.answer = r.answer.and(answer)
	if !r.wantsWords {
		return
	}
	reason := word()
	reason.Answer, reason.Check, reason.By = answer, cmp.Or(reason.Check, r.check), cmp.Or(reason.By, r.by)
	reason.Temporary = reason.Temporary || reason.RemovingPodsHelps
	for _, words := range []*string{&reason.Feature, &reason.Check, &reason.Path, &reason.Summary, &reason.Problem, &reason.Remedy} {
		*words = text.Printable(*words)
	}
	r.reasons = append(r.reasons, reason)
}

// specPath returns the path of a field of a pod's spec.
func specPath(name string, below ...string) *field.Path {
	return field.NewPath("spec").Child(name, below...)
}

// notGiven is the reason for an object that a pod names and the cluster lacks.
func notGiven(path *field.Path, kind, name string) Reason {
	return Reason{
		Path:    path.String(),
		Summary: kind + " " + name + " was not given",
		Problem: fmt.Sprintf("%s %s was not given, so what it demands of a node is not known", kind, name),
		Remedy:  fmt.Sprintf("add the %s to the input; if it does not exist, create it, since the pod cannot run without it", kind),
	}
}

// listSome writes "a", "a and b", or "a, b, c and 2 more". It sorts the names.
func listSome(names []string) string {
	const most = 3
	slices.Sort(names)
	names = slices.Compact(names)
	switch n := len(names); {
	case n <= 1:
		return strings.Join(names, "")
	case n <= most:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	default:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), n-most)
	}
}

func listPods(pods []*pod) string {
	names := make([]string, len(pods))
	for i, p := range pods {
		names[i] = p.key().String()
	}
	return listSome(names)
}

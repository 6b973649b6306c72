package fit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/internal/workload"
)

var limitRangeAdmission = admissionCheck{
	name: "LimitRanger",
	doc:  "No if the new or resized pod breaks the min, the max or the maxLimitRequestRatio of a LimitRange in its namespace.",
	judge: func(c *creation, out *report) {
		c.judgeLimitRanges(c.limitRanges.Get(c.pod.Namespace), c.pod, nil, out)
	},
}

func (s *state) upsertLimitRange(from *corev1.LimitRange, _ []byte) error {
	kept := &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Name: from.Name}, Spec: *from.Spec.DeepCopy()}
	ranges := append(s.otherLimitRanges(from), kept)
	slices.SortFunc(ranges, func(a, b *corev1.LimitRange) int { return strings.Compare(a.Name, b.Name) })
	s.limitRanges.Set(s.owner, keyOf(from).Namespace, ranges)
	return nil
}

func (s *state) removeLimitRange(from *corev1.LimitRange) {
	ranges := s.otherLimitRanges(from)
	s.limitRanges.SetOrDelete(s.owner, keyOf(from).Namespace, ranges, len(ranges) > 0)
}

func (s *state) otherLimitRanges(than *corev1.LimitRange) []*corev1.LimitRange {
	return slices.DeleteFunc(slices.Clone(s.limitRanges.Get(keyOf(than).Namespace)), func(r *corev1.LimitRange) bool { return r.Name == than.Name })
}

// judgeLimitRanges passes over the amounts that are the same in exempt, which is
// nil or an earlier form of the pod with the same containers.
func (s *settings) judgeLimitRanges(ranges []*corev1.LimitRange, p, exempt *corev1.Pod, out *report) {
	for _, limitRange := range ranges {
		for _, item := range limitRange.Spec.Limits {
			var earlier *corev1.ResourceRequirements
			switch item.Type {
			case corev1.LimitTypePod:
				if exempt != nil {
					earlier = ptr.To(s.limitedTotals(&exempt.Spec))
				}
				judgeLimits(limitRange.Name, item, "the pod", s.limitedTotals(&p.Spec), earlier, field.NewPath("spec"), out)
			case corev1.LimitTypeContainer:
				for place, c := range workload.Containers(&p.Spec) {
					if exempt != nil {
						earlier = &place.In(&exempt.Spec).Resources
					}
					judgeLimits(limitRange.Name, item, "container "+c.Name, c.Resources, earlier, place.Path().Child("resources"), out)
				}
			}
		}
	}
}

// limitedTotals returns a pod's totals as a LimitRange sees them: without overhead.
func (s *settings) limitedTotals(spec *corev1.PodSpec) corev1.ResourceRequirements {
	totals := s.accounting.ContainerTotals(spec)
	override := func(total, own corev1.ResourceList) {
		for name, q := range own {
			if names.IsPodLevel(name) && (s.limitRangesSeeHugePages || !names.IsHugePages(name)) {
				total[name] = q
			}
		}
	}
	if spec.Resources != nil && s.podLevelResources {
		override(totals.Requests, spec.Resources.Requests)
		override(totals.Limits, spec.Resources.Limits)
	}
	return totals
}

func judgeLimits(rangeName string, item corev1.LimitRangeItem, subject string, r corev1.ResourceRequirements, exempt *corev1.ResourceRequirements, path *field.Path, out *report) {
	each := func(bounds corev1.ResourceList, demand string, met func(bound resource.Quantity, request, limit *resource.Quantity) bool) {
		for _, name := range slices.Sorted(maps.Keys(bounds)) {
			bound, request, limit := bounds[name].DeepCopy(), amountIn(r.Requests, name), amountIn(r.Limits, name)
			unchanged := exempt != nil && equality.Semantic.DeepEqual(request, amountIn(exempt.Requests, name)) &&
				equality.Semantic.DeepEqual(limit, amountIn(exempt.Limits, name))
			if unchanged || met(bound, request, limit) {
				continue
			}
			out.no(func() Reason {
				return Reason{
					Path:    path.String(),
					Summary: "the pod breaks LimitRange " + rangeName,
					Problem: fmt.Sprintf("for %s, LimitRange %s demands %s %s, and %s has %s and %s",
						name, rangeName, demand, &bound, subject, describeAmount("request", request), describeAmount("limit", limit)),
					Remedy: "change the request or the limit, or else the LimitRange",
				}
			})
		}
	}
	each(item.Min, "a request and any limit of at least", func(least resource.Quantity, request, limit *resource.Quantity) bool {
		return request != nil && request.Cmp(least) >= 0 && (limit == nil || limit.Cmp(least) >= 0)
	})
	each(item.Max, "a limit and any request of at most", func(most resource.Quantity, request, limit *resource.Quantity) bool {
		return limit != nil && limit.Cmp(most) <= 0 && (request == nil || request.Cmp(most) <= 0)
	})
	each(item.MaxLimitRequestRatio, "a ratio of limit to request of at most", func(ratio resource.Quantity, request, limit *resource.Quantity) bool {
		if request == nil || limit == nil || request.IsZero() || limit.IsZero() {
			return false
		}
		factor := ptr.To(ratio.DeepCopy()).AsDec()
		return limit.AsDec().Cmp(factor.Mul(factor, request.AsDec())) <= 0
	})
}

// amountIn returns a copy of an amount, or nil if the list lacks it.
func amountIn(list corev1.ResourceList, name corev1.ResourceName) *resource.Quantity {
	if q, has := list[name]; has {
		return ptr.To(q.DeepCopy())
	}
	return nil
}

func describeAmount(noun string, q *resource.Quantity) string {
	if q == nil {
		return "no " + noun
	}
	return "a " + noun + " of " + q.String()
}

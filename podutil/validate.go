package podutil

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/names"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/internal/workload"
)

// InvalidAmount is a request or a limit for which the API server refuses a pod.
type InvalidAmount struct {
	// Path is the field, like spec.containers[0].resources.requests[cpu].
	Path    string `json:"path"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
}

// String returns the path, the problem and the remedy.
func (i InvalidAmount) String() string { return i.Path + ": " + i.Problem + "; " + i.Remedy }

// InvalidAmounts returns every request and limit that the API server would
// refuse in a new pod, such as a request above its limit, or a pod-level
// request below the containers' total. The totals of such a pod mean nothing.
//
// The API server validates after it has applied defaults, so pass a template
// through [Accounting.DefaultResources] first.
func (a Accounting) InvalidAmounts(spec *corev1.PodSpec) []InvalidAmount {
	if spec == nil {
		return nil
	}
	v := amountValidator{Accounting: a.orLatest()}
	for place, c := range workload.Containers(spec) {
		v.requirements(&c.Resources, place.Path().Child("resources"), v.isContainerResource)
	}
	if v.podLevel && spec.Resources != nil {
		v.podLevelRequirements(spec)
	}
	return v.invalid
}

type amountValidator struct {
	Accounting
	invalid []InvalidAmount
}

func (v *amountValidator) refuse(path *field.Path, remedy, format string, args ...any) {
	v.invalid = append(v.invalid, InvalidAmount{text.Printable(path.String()), text.Printable(fmt.Sprintf(format, args...)), text.Printable(remedy)})
}

func sortedNames(list corev1.ResourceList) []corev1.ResourceName {
	return slices.Sorted(maps.Keys(list))
}

// exceeds takes its arguments by value, because comparing writes to the receiver.
func exceeds(amount, bound resource.Quantity) bool { return amount.Cmp(bound) > 0 }

func (v *amountValidator) isContainerResource(name corev1.ResourceName) bool {
	if strings.Contains(string(name), "/") {
		return names.IsNative(name) || names.IsExtended(name)
	}
	return names.IsPodLevel(name) || name == corev1.ResourceEphemeralStorage || name == "swap" && v.swapLimits
}

func (v *amountValidator) isPodResource(name corev1.ResourceName) bool {
	return names.IsPodLevel(name) || name == "swap" && v.swapLimits || name == "pids" && v.pidLimits
}

func (v *amountValidator) requirements(r *corev1.ResourceRequirements, path *field.Path, allowed func(corev1.ResourceName) bool) {
	var hasHugePages, hasCPUOrMemory bool
	for _, side := range []struct {
		key  string
		list corev1.ResourceList
	}{{"limits", r.Limits}, {"requests", r.Requests}} {
		for _, name := range sortedNames(side.list) {
			at := path.Child(side.key).Key(string(name))
			if !allowed(name) || len(validation.IsQualifiedName(string(name))) > 0 {
				v.refuse(at, "remove it, or correct its name", "%s is not a resource that can be set here", text.Quote(string(name)))
			}
			v.amount(name, side.list[name], at)
			hasHugePages = hasHugePages || names.IsHugePages(name)
			hasCPUOrMemory = hasCPUOrMemory || slices.Contains(qosResources[:], name)
		}
	}
	if hasHugePages && !hasCPUOrMemory {
		v.refuse(path, "add a cpu or a memory request", "huge pages cannot be the only resource")
	}
	for _, name := range sortedNames(r.Requests) {
		at, request := path.Child("requests").Key(string(name)), r.Requests[name]
		limit, limited := r.Limits[name]
		switch {
		case v.isLimitOnly(name):
			v.refuse(at, "set only the limit", "%s can be limited but not requested", name)
		case (!names.IsNative(name) || names.IsHugePages(name)) && (!limited || !request.Equal(limit)):
			v.refuse(at, "set the limit and the request to the same amount", "%s cannot be overcommitted, and its limit is missing or differs from its request", name)
		case limited && exceeds(request, limit):
			v.refuse(at, "lower the request, or raise the limit", "the %s request of %s is above the limit of %s", name, &request, &limit)
		}
	}
}

func (v *amountValidator) amount(name corev1.ResourceName, amount resource.Quantity, path *field.Path) {
	if amount.Sign() < 0 {
		v.refuse(path, "use zero or more", "%s is negative", &amount)
	}
	if whole := amount.DeepCopy(); names.IsExtended(name) && !whole.RoundUp(0) {
		v.refuse(path, "use a whole number", "%s is counted in whole units, and %s is a fraction", name, &amount)
	}
	if size, isHugePages := strings.CutPrefix(string(name), corev1.ResourceHugePagesPrefix); isHugePages {
		if page, err := decode.Quantity(size); err != nil || page.Value() <= 0 || amount.Value()%page.Value() != 0 {
			v.refuse(path, "use a multiple of the page size", "%s is not a whole number of pages of %s", &amount, text.Quote(size))
		}
	}
}

func (v *amountValidator) podLevelRequirements(spec *corev1.PodSpec) {
	own, path := spec.Resources, field.NewPath("spec", "resources")
	if spec.OS != nil && spec.OS.Name == corev1.Windows {
		v.refuse(path, "set the resources on the containers", "a Windows pod cannot have pod-level resources")
		return
	}
	v.requirements(own, path, v.isPodResource)

	const fewestPIDs, mostPIDs = 128, 16384
	if pids, limited := own.Limits["pids"]; limited && v.pidLimits && (pids.Value() < fewestPIDs || pids.Value() > mostPIDs) {
		v.refuse(path.Child("limits").Key("pids"), fmt.Sprintf("use a number from %d to %d", fewestPIDs, mostPIDs), "the limit of %s processes is out of range", &pids)
	}
	totals := v.ContainerTotals(spec)
	for _, name := range sortedNames(own.Requests) {
		if total, has := totals.Requests[name]; has && exceeds(total, own.Requests[name]) {
			v.refuse(path.Child("requests").Key(string(name)), "raise it to at least "+total.String(),
				"the pod-level %s request is below the %s that its containers request together", name, &total)
		}
	}
	for _, name := range sortedNames(own.Limits) {
		if total, has := totals.Limits[name]; has && names.IsHugePages(name) && exceeds(total, own.Limits[name]) {
			v.refuse(path.Child("limits").Key(string(name)), "raise it to at least "+total.String(),
				"the pod-level %s limit is below the %s that its containers are limited to together", name, &total)
		}
	}
	for place, c := range workload.Containers(spec) {
		for _, name := range sortedNames(c.Resources.Limits) {
			if most, has := own.Limits[name]; has && exceeds(c.Resources.Limits[name], most) && (!place.Init || v.initLimitsBounded || v.isLimitOnly(name)) {
				v.refuse(place.Path().Child("resources", "limits").Key(string(name)), "lower it, or raise the pod-level limit",
					"the container's %s limit is above the pod-level limit of %s", name, &most)
			}
		}
	}
}

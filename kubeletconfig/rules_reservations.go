package kubeletconfig

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/releases"
	"github.com/nodefit/nodefit/internal/text"
)

// reservationRules cover the resources that are reserved for the system, and so are not allocatable.
var reservationRules = []rule{
	{id: "Reservations", why: "The kubelet can reserve only the resources that it accounts for, and no amount may be negative.", check: func(c *checker) {
		for name, amount := range c.KubeReserved {
			c.reservation(keyPath("kubeReserved", name), name, amount)
		}
		for name, amount := range c.SystemReserved {
			c.reservation(keyPath("systemReserved", name), name, amount)
		}
	}},
	{id: "QOSReserved", why: "Only memory can be reserved for the higher QoS classes, as a percentage of their requests.", check: func(c *checker) {
		for name, share := range c.QOSReserved {
			path := keyPath("qosReserved", name)
			percent, err := strconv.Atoi(strings.TrimRight(share, "%"))
			if c.oneOf(path, name, "memory") && (err != nil || !strings.HasSuffix(share, "%") || percent < 0 || percent > 100) {
				c.fail(path, ReasonInvalidValue, "is %s", text.Quote(share)).remedy("write a whole percentage from 0%% to 100%%")
			}
		}
	}},
	{id: "ReservedCPUs", why: "The reserved CPUs must be a list in the kernel's format.", check: func(c *checker) {
		if _, ok := parseCPUList(c.ReservedSystemCPUs); c.ReservedSystemCPUs != "" && !ok {
			c.fail("reservedSystemCPUs", ReasonInvalidValue, "is %s", text.Quote(c.ReservedSystemCPUs)).
				remedy("write CPU numbers and ranges without spaces, such as 0-3,8")
		}
	}},
}

type cpuRange struct{ first, last int64 }

// parseCPUList returns the ranges by their first CPU. It does not build the set, which may be huge.
func parseCPUList(list string) (ranges []cpuRange, ok bool) {
	for part := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.ParseInt(from, 10, 64)
		last, badLast := strconv.ParseInt(to, 10, 64)
		if badFirst != nil || badLast != nil || first > last {
			return nil, false
		}
		ranges = append(ranges, cpuRange{first, last})
	}
	slices.SortFunc(ranges, func(a, b cpuRange) int { return cmp.Compare(a.first, b.first) })
	return ranges, true
}

func (c *checker) reservation(path, name, amount string) {
	if name == "cpu" && c.ReservedSystemCPUs != "" {
		c.warn(path, ReasonIgnored, "is overridden by reservedSystemCPUs").remedy("remove it")
		return
	}
	pageSize, isPages := strings.CutPrefix(name, corev1.ResourceHugePagesPrefix)
	isPages = isPages && c.nearest.AtLeast(releases.V138)
	if !isPages && !c.oneOf(path, name, "cpu", "memory", "ephemeral-storage", "pid") {
		return
	}
	q, ok := c.quantity(path, amount)
	if !ok || !isPages {
		return
	}
	if page, err := decode.Quantity(pageSize); err != nil || page.Sign() <= 0 || page.Value() == 0 {
		c.fail(path, ReasonInvalidValue, "names no page size").remedy("write it like hugepages-2Mi")
	} else if q.Value()%page.Value() != 0 {
		c.fail(path, ReasonInvalidValue, "is %s", text.Quote(amount)).remedy("reserve whole pages of %s", &page)
	}
}

// quantity parses an amount, and fails unless it is zero or more.
func (c *checker) quantity(path, amount string) (resource.Quantity, bool) {
	q, err := decode.Quantity(amount)
	if err != nil {
		c.fail(path, ReasonInvalidValue, "is invalid: %v", err).remedy("write a number with a unit such as Mi, Gi or m")
	} else if q.Sign() < 0 {
		c.fail(path, ReasonOutOfRange, "is %s", text.Quote(amount)).remedy("use 0 or more")
	}
	return q, err == nil && q.Sign() >= 0
}

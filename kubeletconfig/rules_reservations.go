package kubeletconfig

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/quantity"
	"github.com/nodefit/nodefit/internal/text"
)

// reservationRules cover what is kept back from pods.
var reservationRules = []rule{
	{check: func(c *checker) {
		for name, amount := range c.KubeReserved {
			c.reservation(keyPath("kubeReserved", name), name, amount)
		}
		for name, amount := range c.SystemReserved {
			c.reservation(keyPath("systemReserved", name), name, amount)
		}
	}},
	{check: func(c *checker) {
		for name, share := range c.QOSReserved {
			path := keyPath("qosReserved", name)
			percent, err := strconv.Atoi(strings.TrimRight(share, "%"))
			if c.oneOf(path, name, "memory") && (err != nil || !strings.HasSuffix(share, "%") || percent < 0 || percent > 100) {
				c.fail(path, ReasonInvalidValue, "is %s; write a whole percentage from 0%% to 100%%", text.Quote(share))
			}
		}
	}},
	{check: func(c *checker) {
		if c.ReservedSystemCPUs != "" && !isCPUList(c.ReservedSystemCPUs) {
			c.fail("reservedSystemCPUs", ReasonInvalidValue, "is %s; write CPU numbers and ranges without spaces, such as 0-3,8", text.Quote(c.ReservedSystemCPUs))
		}
	}},
}

// isCPUList checks the syntax without building the set, which may be huge.
func isCPUList(list string) bool {
	for part := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(from)
		last, badLast := strconv.Atoi(to)
		if badFirst != nil || badLast != nil || first > last {
			return false
		}
	}
	return true
}

func (c *checker) reservation(path, name, amount string) {
	if name == "cpu" && c.ReservedSystemCPUs != "" {
		c.warn(path, ReasonIgnored, "is overridden by reservedSystemCPUs; remove it")
		return
	}
	pageSize, isPages := strings.CutPrefix(name, corev1.ResourceHugePagesPrefix)
	isPages = isPages && c.version.AtLeast(v138)
	if !isPages && !c.oneOf(path, name, "cpu", "memory", "ephemeral-storage", "pid") {
		return
	}
	q, ok := c.quantity(path, amount)
	if !ok || !isPages {
		return
	}
	if page, err := quantity.Parse(pageSize); err != nil || page.Sign() <= 0 || page.Value() == 0 {
		c.fail(path, ReasonInvalidValue, "names no page size; write it like hugepages-2Mi")
	} else if q.Value()%page.Value() != 0 {
		c.fail(path, ReasonInvalidValue, "is %s; reserve whole pages of %s", text.Quote(amount), &page)
	}
}

// quantity parses an amount, and fails unless it is zero or more.
func (c *checker) quantity(path, amount string) (resource.Quantity, bool) {
	q, err := quantity.Parse(amount)
	if err != nil {
		c.fail(path, ReasonInvalidValue, "%v", err)
	} else if q.Sign() < 0 {
		c.fail(path, ReasonOutOfRange, "is %s; use 0 or more", text.Quote(amount))
	}
	return q, err == nil && q.Sign() >= 0
}

// reserved adds up kubeReserved and systemReserved. It is not ok if either is unreadable.
func (c *checker) reserved(name string) (total resource.Quantity, ok bool) {
	for _, amounts := range []map[string]string{c.KubeReserved, c.SystemReserved} {
		amount, set := amounts[name]
		if !set {
			continue
		}
		q, err := quantity.Parse(amount)
		if err != nil {
			return total, false
		}
		// From 1.37 the kubelet rounds CPU to the nearest thousandth.
		if name != "cpu" || !c.version.AtLeast(v137) || q.Cmp(*resource.NewScaledQuantity(500, resource.Micro)) >= 0 {
			total.Add(q)
		}
	}
	return total, true
}

package input

import (
	"bytes"
	"maps"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
)

// compact gives an object a copy of its JSON without white space. A stored
// object also loses its bulky fields, so that 150,000 pods can be held.
func (o *Object) compact() {
	var omitted decode.Omissions
	if o.stored && o.Templates == nil {
		omitted = bulk
	}
	o.JSON = bytes.Clone(o.JSON.AppendWithout(make([]byte, 0, min(len(o.JSON), 4096)), omitted))
}

// bulk has the large fields that no check reads. A field that is not listed is
// kept, so one that a later release adds is never lost.
var bulk = omit("data stringData binaryData", decode.Omissions{
	"metadata": omit("managedFields", decode.Omissions{"annotations": omit("kubectl.kubernetes.io/last-applied-configuration")}),
	"spec":     omit("", decode.Omissions{"template": {"spec": podSpecBulk}}, podSpecBulk),
	"status": omit("images addresses volumesInUse volumesAttached hostIP hostIPs podIP podIPs startTime ephemeralContainerStatuses", decode.Omissions{
		"conditions":            omit("lastProbeTime lastHeartbeatTime lastTransitionTime lastUpdateTime observedGeneration message"),
		"containerStatuses":     containerStatusBulk,
		"initContainerStatuses": containerStatusBulk,
	}),
})

var (
	podSpecBulk = omit("dnsPolicy dnsConfig enableServiceLinks imagePullSecrets serviceAccount serviceAccountName terminationGracePeriodSeconds", decode.Omissions{
		"containers": containerBulk, "initContainers": containerBulk, "ephemeralContainers": containerBulk,
		"volumes": {"projected": {"sources": omit("configMap downwardAPI secret serviceAccountToken")}},
	})
	containerBulk = omit("args command env envFrom image imagePullPolicy lifecycle livenessProbe readinessProbe startupProbe " +
		"terminationMessagePath terminationMessagePolicy")
	containerStatusBulk = omit("containerID image imageID lastState ready restartCount started user volumeMounts", decode.Omissions{
		"state": {"running": omit("startedAt"), "terminated": omit("containerID message startedAt finishedAt")},
	})
)

// omit joins some keys to leave out, given with spaces between, and what to leave out below other keys.
func omit(keys string, below ...decode.Omissions) decode.Omissions {
	all := decode.Omissions{}
	for key := range strings.FieldsSeq(keys) {
		all[key] = nil
	}
	for _, more := range below {
		maps.Copy(all, more)
	}
	return all
}

package podutil_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/fixture"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

func Example() {
	pods := []*corev1.Pod{fixture.UsualPod(), fixture.UsualPod()}
	pods[0].Annotations = map[string]string{podutil.DaemonSetPodAnnotationKey: "true"}

	accounting := podutil.NewAccounting(release.MustParse("1.37"), nil)
	for _, pod := range podutil.FilterRecreatablePods(pods) {
		requests := accounting.Requests(pod)
		fmt.Println(pod.Name, requests.Cpu(), requests.Memory())
	}
	// Output: web 750m 768Mi
}

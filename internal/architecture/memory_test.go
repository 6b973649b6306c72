// The race detector makes sync.Pool drop what it holds, so the bytes that are allocated under it say nothing about a real build.

//go:build !race

package architecture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	goruntime "runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/admission"
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/kubeletconfig/providers"
	"github.com/nodefit/nodefit/podutil"
	"github.com/nodefit/nodefit/release"
)

func allocatedBy(read func()) int {
	var before, after goruntime.MemStats
	goruntime.ReadMemStats(&before)
	read()
	goruntime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// TestReadersAllocateInProportion fills each reader's input with the items that
// cost the most for their size, and pads them until the reader's limits let them in.
func TestReadersAllocateInProportion(t *testing.T) {
	const size, factor, allowance = 250_000, 50, 8 << 20
	fw := framework.Default()
	validator, err := admission.New(fw, admission.Options{Release: release.Latest(), NodeFunc: func(context.Context, string) (*corev1.Node, error) { return nil, nil }})
	require.NoError(t, err)
	pod := func(data []byte) error {
		info, err := inference.FromJSON(data)
		if err == nil {
			_, err = fw.InferForPodScheduling(info, release.Latest())
		}
		return err
	}
	review := func(data []byte) error {
		request := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(data))
		request.Header.Set("Content-Type", "application/json")
		validator.Handler().ServeHTTP(httptest.NewRecorder(), request)
		return nil
	}
	totals := func(data []byte) error {
		_, err := podutil.NewAccounting(release.Latest(), release.Gates(release.Latest(), map[string]bool{"AllAlpha": true})).FromJSON(data)
		return err
	}
	templates := func(data []byte) error { _, err := inference.FindTemplates(data); return err }
	config := func(data []byte) error { _, err := kubeletconfig.Parse(data); return err }
	find := func(data []byte) error { _, err := providers.Find(data); return err }
	const (
		header     = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
		jsonHeader = `{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", `
		update     = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"operation": "UPDATE", "resource": {"resource": "pods"}, "object": `
	)
	for _, tc := range []struct {
		read             func([]byte) error
		start, item, end string
	}{
		{pod, `{"spec": {"containers": [`, `{},`, `{}]}}`},
		{pod, `{"spec": {"podNetwork": "bindMountOptions", "containers": [`, `{"volumeMounts":[{}]},`, `{}]}}`},
		{pod, `{"spec": {"volumes": [`, `{},`, `{}]}}`},
		{pod, `{"spec": {"overhead": {`, `"NUMBER":1,`, `"cpu":1}}}`},
		{pod, `{"spec": {"podNetwork": [`, `{"a":0},`, `{}]}}`},
		{templates, `{"spec": [`, `{"spec":{"containers":[{"name":"a"}]}},`, `{}]}`},
		{review, update + `{"spec": {"containers": [`, `0,`, `0]}}}}`},
		{review, update + `{}, "userInfo": {"groups": [`, `"",`, `""]}}}`},
		{totals, `{"spec": {}, "status": {"extraNodeAllocatableResources": [`, `{},`, `{}]}}`},
		{config, jsonHeader + `"other": [`, `{"a":0},`, `0]}`},
		{config, header + "other: [", `0,`, "0]"},
		{config, header + "other: [", `1.5,`, "0]"},
		{config, header + "other: [", `{a},`, "0]"},
		{config, header + "other:\n", "- a:\n", ""},
		{config, header, "kNUMBER:\n", ""},
		{config, header, "---\n", ""},
		{config, header + "a: &a !!binary " + strings.Repeat("AAAA", 25_000) + "\nb: [", `*a,`, "0]"},
		{config, header + "a: &a [[], [], [], [], [], [], [], [], [], [], [], [], [], [], [], []]\nb: [", `*a,`, "0]"},
		{config, header + "a: &a {b: {}, c: {d}}\nb: [", `*a,`, "0]"},
		{find, "kind: Other\nother: [", `0,`, "0]"},
		{find, "kubelet --v=1 ", `a `, ""},
		{find, "[Service]\n", "A=\n", "ExecStart=kubelet"},
		{find, "KUBELET_ARGS=--v=1\n", "A=\n", ""},
		{find, "KUBELET_ARGS=--v=1\n", "ANUMBER=- #\n", ""},
		{find, "KUBELET_ARGS=--v=1\n", "#\n", ""},
		{find, "KUBELET_ARGS=--v=1\nA=", `'' `, ""},
	} {
		accepted := false
		for _, padding := range []int{0, 3, 8, 24, 170} {
			data := []byte(tc.start)
			for i := 0; len(data) < size; i++ {
				item := strings.Replace(tc.item, "NUMBER", strconv.Itoa(i), 1)
				data = fmt.Appendf(data, "%s%*s%s", item[:len(item)-1], padding, "", item[len(item)-1:])
			}
			data = append(data, tc.end...)
			used := allocatedBy(func() { err = tc.read(data) })
			assert.Less(t, used, factor*len(data)+allowance, "%.80q with %q and %d spaces: %d times; %v", tc.start, tc.item, padding, used/len(data), err)
			accepted = accepted || err == nil || errors.Is(err, providers.ErrNoSettings) || strings.Contains(err.Error(), "aliases")
		}
		assert.True(t, accepted, "%.80q with %q never got past the limits: %v", tc.start, tc.item, err)
	}
}

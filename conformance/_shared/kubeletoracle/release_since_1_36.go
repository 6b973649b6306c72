package main

import (
	"context"
	"unsafe"

	"github.com/opencontainers/cgroups"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/kubelet/apis/config"
)

// This file has what differs between releases, and cannot be bridged by reflection.

// serverLoadsKeyPair is true if the server itself opens the certificate and its key, and so exits without one of them.
const serverLoadsKeyPair = false

//go:linkname loadConfigFile k8s.io/kubernetes/cmd/kubelet/app.loadConfigFile
func loadConfigFile(ctx context.Context, name string) (*config.KubeletConfiguration, error)

//go:linkname mergeKubeletConfigurations k8s.io/kubernetes/cmd/kubelet/app.mergeKubeletConfigurations
func mergeKubeletConfigurations(kc *config.KubeletConfiguration, dir string) (skipped []string, err error)

//go:linkname kubeletMappings k8s.io/kubernetes/pkg/kubelet.(*Kubelet).getKubeletMappings
func kubeletMappings(unusedReceiver unsafe.Pointer, logger klog.Logger, idsPerPod uint32) (first, length uint32, err error)

func (usernsHost) GetKubeletMappings(logger klog.Logger, idsPerPod uint32) (first, length uint32, err error) {
	return kubeletMappings(nil, logger, idsPerPod)
}

// hostIsCgroupV2 is where the kubelet remembers what it read from the host.
// Setting it lets one machine stand for both kinds.
//
//go:linkname hostIsCgroupV2 github.com/opencontainers/cgroups.isUnified
var hostIsCgroupV2 bool

func useCgroupV2(v2 bool) {
	cgroups.IsCgroup2UnifiedMode()
	hostIsCgroupV2 = v2
}

func parseCurves(kc *config.KubeletConfiguration) error {
	return errOf(cliflag.TLSCurvePreferences(kc.TLSCurvePreferences))
}

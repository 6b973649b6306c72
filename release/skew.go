package release

import (
	"errors"
	"fmt"
)

// maxKubeletLag is how many minor versions a kubelet may be older than the API server.
const maxKubeletLag = 3

// SkewError is a pair of versions that Kubernetes does not support. It can be compared with ==.
type SkewError struct {
	Problem, Remedy string
}

func (e *SkewError) Error() string { return e.Problem + "; " + e.Remedy }

// CheckSkew returns a [*SkewError] if Kubernetes does not support a kubelet beside an
// API server: the kubelet may be up to three minor versions older, and never newer.
// Nothing enforces this in a cluster, so such a node may well register.
func CheckSkew(apiServer, kubelet Version) error {
	switch {
	case !apiServer.IsValid() || !kubelet.IsValid():
		return errors.New("version skew cannot be checked, because one of the two versions is not set")
	case kubelet.Compare(apiServer) > 0:
		return &SkewError{fmt.Sprintf("kubelet %s is newer than API server %s", kubelet, apiServer), "upgrade the control plane first"}
	case kubelet.Major() != apiServer.Major() || apiServer.Minor()-kubelet.Minor() > maxKubeletLag:
		return &SkewError{fmt.Sprintf("kubelet %s is more than %d minor versions older than API server %s", kubelet, maxKubeletLag, apiServer), "upgrade the node first"}
	}
	return nil
}

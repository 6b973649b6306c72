// Package nodefit answers one question: will this pod work on this node, and if not, what has to change?
//
// This package has no code. It is a tour of the others.
//
// # Releases
//
// Kubernetes' rules and feature gates differ between minor versions, so almost
// every call takes a [release.Version]. One build of nodefit answers for each of
// [release.Known] as that release's own components would, whichever k8s.io/api is in the build.
//
// # Pods
//
// A pod is passed as an [inference.PodInfo], which is a view of a typed pod, a
// template, JSON or an unstructured object. The last two keep the fields that
// are newer than your k8s.io/api. Package [podutil] totals a pod's requests and
// limits, and tells a DaemonSet's or a static pod from one that can move.
//
// # Whether a pod fits
//
// A [fit.Cluster] holds nodes, pods and volumes, and can be kept up to date by
// informers. It applies the rules of the API server, of the scheduler's filters and of
// the kubelet's admission. Its answer is Yes, No or Unknown, and each [fit.Reason]
// has the pod's field, the problem and the remedy. Unknown means that the input
// cannot decide, and is never a guess. A cluster can also predict the outcome of
// an in-place resize, and a fork of it can simulate adding and draining nodes.
//
// # Declared features
//
// From Kubernetes 1.35 a kubelet lists the features that it has in its Node's
// status, and the control plane keeps a pod that needs one away from the other
// nodes (KEP-5328). A [features.Descriptor] defines one such feature, and a
// [framework.Framework] holds the descriptors. It discovers what a kubelet
// declares, infers what a pod or an update needs, and matches the two. Package
// [kubelet] does a kubelet's part of that work, and package [admission] an API server's.
//
// # Nodes that do not exist yet
//
// Package [kubeletconfig] tells whether a kubelet would start on its file,
// drop-ins and flags, and package [providers] finds those settings in the files of
// installers such as kubeadm and Karpenter. With a machine's size,
// [kubelet.Predict] returns the Node that the kubelet would register, which a
// cluster accepts like any other.
//
// # The rest
//
// Package [labels] finds and migrates deprecated node labels. Package
// [frameworktest] builds nodes and pods for your own tests. The command in
// cmd/nodefit asks all of these questions about files, or about a live cluster.
//
// [admission]: https://pkg.go.dev/github.com/nodefit/nodefit/framework/admission
// [features.Descriptor]: https://pkg.go.dev/github.com/nodefit/nodefit/features#Descriptor
// [fit.Cluster]: https://pkg.go.dev/github.com/nodefit/nodefit/framework/fit#Cluster
// [fit.Reason]: https://pkg.go.dev/github.com/nodefit/nodefit/framework/fit#Reason
// [framework.Framework]: https://pkg.go.dev/github.com/nodefit/nodefit/framework#Framework
// [frameworktest]: https://pkg.go.dev/github.com/nodefit/nodefit/framework/frameworktest
// [inference.PodInfo]: https://pkg.go.dev/github.com/nodefit/nodefit/inference#PodInfo
// [kubelet]: https://pkg.go.dev/github.com/nodefit/nodefit/framework/kubelet
// [kubelet.Predict]: https://pkg.go.dev/github.com/nodefit/nodefit/framework/kubelet#Predict
// [kubeletconfig]: https://pkg.go.dev/github.com/nodefit/nodefit/kubeletconfig
// [labels]: https://pkg.go.dev/github.com/nodefit/nodefit/labels
// [podutil]: https://pkg.go.dev/github.com/nodefit/nodefit/podutil
// [providers]: https://pkg.go.dev/github.com/nodefit/nodefit/kubeletconfig/providers
// [release.Known]: https://pkg.go.dev/github.com/nodefit/nodefit/release#Known
// [release.Version]: https://pkg.go.dev/github.com/nodefit/nodefit/release#Version
package nodefit

// Package fit answers whether a pod will work on a node, as the scheduler and
// the kubelet of one Kubernetes release would decide, and if not, what has to
// change.
//
// A [Cluster] holds what the checks need to know of nodes, pods and volumes.
// Fill it with [Cluster.Upsert], or give it to informers as their event
// handler. Then ask:
//
//   - [Cluster.Check]: does this pod fit this node?
//   - [Cluster.Survey]: which nodes does it fit, and why not the others?
//   - [Cluster.CheckBound]: would the kubelet run a pod that is already bound?
//   - [Cluster.CheckDaemonSet]: where would a DaemonSet's pods be stuck?
//   - [Cluster.CheckResize]: what would become of a change to a pod's resources?
//
// [CheckNode] serves a caller who has only a pod, a node and that node's pods.
//
// # Answers
//
// A [Verdict] is [Yes], [No] or [Unknown], with a [Reason] from every check
// that did not say Yes. Unknown means that the input cannot decide, for example
// because the pod's claim was not given, and the reason says what is missing.
// A No from any check outranks it.
//
// # Workloads
//
// The API server changes a pod as it creates it, so a template cannot be judged
// as it is written. [TemplateOf] returns a workload's template, and
// [Cluster.PodFrom] the pod that would be made from it. Every question accepts a
// template too, and makes the pod first.
//
// # Simulation
//
// [Cluster.Fork] returns an independent copy in constant time. On it,
// [Cluster.AddNode], [Cluster.Place] and [Cluster.Drain] take the steps of an
// autoscaler or a descheduler.
package fit

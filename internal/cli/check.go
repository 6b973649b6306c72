package cli

import (
	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/release"
)

const assumedDefaults = "Assumed the default scheduler profile, and default kubelet settings where a Node does not show them."

func (s *session) checkCommand() *cobra.Command {
	var cluster clusterFlags
	command := &cobra.Command{
		Use:   "check [FILE|DIR|-]...",
		Short: "Find the pods and workloads that cannot run, and say why",
		Long: `Check reports Pending pods that fit no node, bound pods that their kubelet would
refuse, workloads that no node could run even when empty, DaemonSet pods that
would be stuck, version skew, and deprecated node labels.

A workload that only lacks room today is a warning, and so is whatever the input
cannot decide. With no nodes in the input, it lists the features that are needed.`,
		Example: `  # A running cluster
  nodefit check --live

  # Manifests against a dump of a cluster
  kubectl get nodes,pods,pv,pvc,storageclasses,runtimeclasses,limitranges,namespaces -A -o json > cluster.json
  nodefit check --release 1.37 cluster.json deploy/

  # In a GitHub workflow
  helm template ./chart | nodefit check -o github --ignore DeprecatedLabel cluster.json -`,
	}
	cluster.register(command.Flags())
	return s.run(command, func(args []string) error {
		w, err := s.load(&cluster, args, release.Version{})
		if err != nil {
			return err
		}
		s.report.Add(w.today().all(w.pods)...)
		s.report.Add(w.labelFindings...)
		if len(w.nodes) == 0 {
			s.report.Note("The input has no node, so nothing was checked against one; add nodes, or use --live.")
		} else {
			s.report.Assume(assumedDefaults)
		}
		return nil
	})
}

package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/kubelet"
	"github.com/nodefit/nodefit/internal/cli/input"
	"github.com/nodefit/nodefit/internal/cli/report"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

func (s *session) upgradeCommand() *cobra.Command {
	var cluster clusterFlags
	var flags kubeletFlags
	var selector, file, poolName string
	command := &cobra.Command{
		Use:   "upgrade --kubelet-version VERSION [FILE|DIR|-]... [-- KUBELET FLAGS]",
		Short: "Tell what a new or an older kubelet would change on existing nodes",
		Long: `Upgrade compares the selected nodes before and after their kubelets are replaced
in place: version skew, settings that stop working, features and allocatable
resources that are gained or lost, and pods that would be refused or would lose
their last node. With an older version it judges a rollback.

What is already broken stays in the report, and is marked as such.`,
		Example: `  # A rollback of one pool
  nodefit upgrade --sample --kubelet-version 1.35 --selector pool=batch

  # An upgrade, with the settings that the nodes have now
  kubectl get --raw /api/v1/nodes/NAME/proxy/configz > config.json
  nodefit upgrade --live --kubelet-version 1.38 --kubelet-config config.json`,
	}
	flags.register(command.Flags())
	SingleVar(command.Flags(), &file, "kubelet-config", "", "the kubelet's settings: a `file` of any sort that nodefit kubelet reads")
	SingleVar(command.Flags(), &poolName, "pool", "", "the `name` of the pool in that file, if it has several")
	SingleVar(command.Flags(), &selector, "selector", "l", "the `labels` of the nodes that get the kubelet; without it, all nodes")
	cluster.register(command.Flags())
	return s.run(command, func(args []string) (err error) {
		u := &upgrade{}
		var files []string
		if u.version, u.host, files, err = flags.parse(command.Flags(), args); err != nil {
			return err
		}
		if u.settings, err = s.plannedSettings(&flags, file, poolName); err != nil {
			return err
		}
		s.reader.RefuseKubeletSettings = true
		if u.world, err = s.load(&cluster, files, u.version); err != nil {
			return err
		}
		if err = u.needNodes("upgrade"); err != nil {
			return err
		}
		if u.selected, err = u.selectNodes(selector); err != nil {
			return err
		}
		return u.judge(file+flags.base != "" || len(flags.args) > 0)
	})
}

// plannedSettings are partial and empty if the user gave none.
func (s *session) plannedSettings(flags *kubeletFlags, file, poolName string) (settings, error) {
	base, err := s.readBase(flags)
	switch {
	case err != nil:
		return settings{}, err
	case file == "" && poolName != "":
		return settings{}, errors.New("--pool needs --kubelet-config")
	case file == "":
		return flags.settingsOf(input.Pool{SettingsFile: base}, base)
	}
	pools := s.reader.ReadPools([]string{file})
	if len(s.reader.Faults) > 0 {
		return settings{}, errFaults
	}
	var names []string
	for _, pool := range pools {
		names = append(names, text.Quote(pool.Name))
	}
	if pools = slices.DeleteFunc(pools, func(pool input.Pool) bool { return poolName != "" && pool.Name != poolName }); len(pools) != 1 {
		return settings{}, fmt.Errorf("--kubelet-config has the pools %s; choose one with --pool", report.Some(names, 10))
	}
	return flags.settingsOf(pools[0], base)
}

// upgrade is the replacement of some nodes' kubelets.
type upgrade struct {
	*world
	version  release.Version
	host     []kubeletconfig.Option
	settings settings
	// selected is sorted.
	selected []string
}

func (u *upgrade) judge(hasSettings bool) error {
	var pods, unaffected []podRef
	for _, pod := range u.pods {
		if _, isSelected := slices.BinarySearch(u.selected, pod.node); isSelected || pod.node == "" {
			pods = append(pods, pod)
		} else {
			unaffected = append(unaffected, pod)
		}
	}
	before := u.today().all(pods)
	after := before
	if u.judgeSettings() {
		changed, result, err := u.restartNodes()
		if err != nil {
			return err
		}
		after, u.report.Result = changed.all(pods), result
	} else {
		u.report.Note("Kubelet %s would not start, so the nodes and pods were judged only as they are now.", u.version)
	}

	known := map[string]bool{}
	for _, f := range before {
		known[identityOf(f)] = true
	}
	for _, f := range after {
		if f.Already = known[identityOf(f)]; !f.Already && f.Reason == report.NodeOvercommitted {
			f.Severity = report.Error // The change restarts that kubelet.
		}
		u.report.Add(f)
	}
	for _, f := range slices.Concat(u.today().each(nil, unaffected), u.labelFindings) {
		f.Already = true
		u.report.Add(f)
	}
	switch u.report.Assume("Assumed the default scheduler profile, and that the nodes are not drained first."); {
	case !hasSettings:
		u.report.Assume("Assumed default feature gates and unchanged allocatable resources; give the kubelet's settings with --kubelet-config.")
	case u.settings.IsPartial():
		u.report.Add(u.settings.partialFinding("the defaults were assumed for the rest, and allocatable resources were left as they are"))
	}
	return nil
}

// identityOf is the same for a problem before and after the change, even if its nearest miss differs.
func identityOf(f report.Finding) string {
	if f.Nearest != "" {
		f.Path, f.Feature = "", ""
	}
	return fmt.Sprintf("%q", []string{f.Object, f.File, string(f.Severity), string(f.Reason), f.Node, f.Path, f.Feature, f.Problem})
}

// judgeSettings reports whether the new kubelet would start. A finding is old if each of the present kubelets has it too.
func (u *upgrade) judgeSettings() (starts bool) {
	versions, seen := map[release.Version]bool{}, map[[3]string]int{}
	for _, name := range u.selected {
		if v := u.nodes[name].kubelet; v.IsValid() && !versions[v] {
			versions[v] = true
			findings, _ := u.settings.validate(v, u.host)
			for _, f := range findings {
				seen[[3]string{string(f.Severity), f.Check, f.Path}]++
			}
		}
	}
	findings, starts := u.settings.validate(u.version, u.host)
	for _, f := range findings {
		f.Already = len(versions) > 0 && seen[[3]string{string(f.Severity), f.Check, f.Path}] >= len(versions)
		u.report.Add(f)
	}
	return starts
}

// restartNodes returns a judge of the cluster as it would be.
func (u *upgrade) restartNodes() (*judge, upgradeResult, error) {
	changed := &judge{world: u.world, cluster: u.cluster.Fork(), nodes: maps.Clone(u.nodes), lost: map[string][]framework.MissingFeature{}}
	var changes []nodeChange
	for _, name := range u.selected {
		old := u.nodes[name]
		restart, err := kubelet.PredictRestart(u.framework, old.Node, u.settings.Config, u.version, u.host...)
		var refusal kubeletconfig.Finding
		if errors.As(err, &refusal) {
			f := old.finding(report.Error, report.KubeletConfig, "")
			f.Check, f.Path, f.Problem, f.Remedy = refusal.Rule, refusal.Path, "its new kubelet would not start: "+refusal.Problem, refusal.Remedy
			u.report.Add(f)
			continue
		}
		if err == nil {
			err = changed.cluster.Upsert(restart.Node)
		}
		if err == nil && !u.settings.IsPartial() {
			err = changed.cluster.SetKubeletConfig(name, u.settings.Config)
		}
		if err != nil {
			return nil, upgradeResult{}, fmt.Errorf("node %s: %w", text.Quote(name), err)
		}
		if restart.LeavesStaleFeatures {
			f := old.finding(report.Warning, report.StaleFeatures, "status.declaredFeatures")
			f.Problem = "kubelet " + u.version.String() + " would leave the list as it is, so the scheduler would go on sending it pods that need those features"
			f.Remedy = "delete the Node before the new kubelet starts, so that it registers anew"
			u.report.Add(f)
		}
		changed.nodes[name], changed.lost[name] = newNode(restart.Node, old.object), restart.Lost
		changes = append(changes, changeOf(old, changed.nodes[name]))
	}
	return changed, foldChanges(changes), nil
}

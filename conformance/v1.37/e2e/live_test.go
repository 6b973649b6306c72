package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type liveOutput struct {
	Findings []struct{ Reason, Object, Problem string }
	Summary  struct {
		Release string
		Read    map[string]int
	}
}

func (o liveOutput) objects(reason string) (names []string) {
	for _, f := range o.Findings {
		if f.Reason == reason {
			names = append(names, f.Object)
		}
	}
	return names
}

// checkLive runs the command as a kubectl plugin, with no kubeconfig but the one that it is given.
func checkLive(t *testing.T, wantCode int, args ...string) (output liveOutput, stderr string) {
	t.Helper()
	home := t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join(*binaries, "nodefit"), filepath.Join(home, "kubectl-nodefit")))
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), filepath.Join(*binaries, "kubectl"), append([]string{"nodefit", "check", "--live", "-o", "json"}, args...)...)
	command.Env, command.Stderr = []string{"HOME=" + home, "PATH=" + home + ":" + *binaries}, &complaints
	stdout, _ := command.Output()
	require.Equal(t, wantCode, command.ProcessState.ExitCode(), "%s%s", stdout, &complaints)
	if len(stdout) > 0 {
		require.NoError(t, json.Unmarshal(stdout, &output))
	}
	return output, complaints.String()
}

// tokenThatLists returns the token of an account that may list some core resources, and do nothing else.
func (c cluster) tokenThatLists(t *testing.T, resources ...string) string {
	t.Helper()
	name := metav1.ObjectMeta{Name: strings.Join(resources, "-")}
	_, err := c.CoreV1().ServiceAccounts("default").Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: name}, metav1.CreateOptions{})
	require.NoError(t, err)
	_, err = c.RbacV1().ClusterRoles().Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: name,
		Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: resources, Verbs: []string{"list"}}}}, metav1.CreateOptions{})
	require.NoError(t, err)
	_, err = c.RbacV1().ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{ObjectMeta: name,
		RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name.Name}, Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: "default", Name: name.Name}}}, metav1.CreateOptions{})
	require.NoError(t, err)
	token, err := c.CoreV1().ServiceAccounts("default").CreateToken(t.Context(), name.Name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	require.NoError(t, err)
	return token.Status.Token
}

func TestCheckLiveNamesThePodsThatStayPending(t *testing.T) {
	c := startCluster(t)
	viewer, nodeViewer := c.tokenThatLists(t, "nodes", "pods"), c.tokenThatLists(t, "nodes")
	pods := c.CoreV1().Pods("default")
	submitted := slices.Concat(c.load(t), seededPods(t)[:3])
	for _, pod := range submitted {
		_, err := pods.Create(t.Context(), pod, metav1.CreateOptions{})
		require.NoError(t, err)
	}
	const morePages = 1100
	for i := range morePages {
		_, err := c.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("team-", i)}}, metav1.CreateOptions{})
		require.NoError(t, err)
	}
	c.startScheduler(t)
	var pending []string
	for _, each := range submitted {
		require.Eventually(t, func() bool {
			pod, err := pods.Get(t.Context(), each.Name, metav1.GetOptions{})
			tried := err == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled })
			if tried && pod.Spec.NodeName == "" {
				pending = append(pending, "Pod/default/"+pod.Name)
			}
			return tried
		}, patience, interval, "the scheduler did not try %s", each.Name)
	}
	require.GreaterOrEqual(t, len(pending), 6)
	require.Less(t, len(pending), len(submitted))

	admin := "--kubeconfig=" + c.kubeconfig(t, c.config.BearerToken)
	output, _ := checkLive(t, 1, admin, "--context=test")
	require.ElementsMatch(t, pending, output.objects("Unschedulable"))
	require.Empty(t, output.objects("NotListed"))
	require.Equal(t, "1.37", output.Summary.Release)
	require.Equal(t, morePages+4, output.Summary.Read["Namespace"])

	output, _ = checkLive(t, 1, "--kubeconfig="+c.kubeconfig(t, viewer))
	require.Subset(t, output.objects("NotListed"), []string{"PersistentVolume", "Deployment"})
	require.Contains(t, output.objects("Undecided"), "Pod/default/archiver", "its claim could not be read")

	_, stderr := checkLive(t, 2, "--kubeconfig="+c.kubeconfig(t, nodeViewer))
	require.Contains(t, stderr, "pods could not be listed")
	_, stderr = checkLive(t, 2, admin, "--context=other")
	require.Contains(t, stderr, "other")
}

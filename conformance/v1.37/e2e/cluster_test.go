// Package e2e runs nodefit against a real kube-apiserver, on loopback.
// conformance/run e2e builds the programs that it starts.
package e2e

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

var binaries = flag.String("binaries", "", "the directory that has etcd, kube-apiserver, kube-scheduler, kubectl, nodefit and webhook")

const (
	patience = 2 * time.Minute
	interval = 100 * time.Millisecond
)

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

func writeFile(t *testing.T, content []byte) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, content, 0o600))
	return name
}

// start runs a program until the test ends, and shows the end of its log on failure.
func start(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // the end of the test has killed it
		require.NoError(t, log.Close())
		if output, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s:\n%s", program, output[max(0, len(output)-3000):])
		}
	})
	return cmd
}

type keyPair struct {
	certPEM           []byte
	certFile, keyFile string
}

func newKeyPair(t *testing.T) keyPair {
	t.Helper()
	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	require.NoError(t, err)
	return keyPair{certPEM, writeFile(t, certPEM), writeFile(t, keyPEM)}
}

type cluster struct {
	*kubernetes.Clientset
	config *rest.Config
}

// startCluster starts etcd and an API server of their own.
func startCluster(t *testing.T, flags ...string) cluster {
	t.Helper()
	if *binaries == "" {
		t.Skip("use conformance/run e2e")
	}
	etcd, peer := fmt.Sprint("http://127.0.0.1:", freePort(t)), fmt.Sprint("http://127.0.0.1:", freePort(t))
	start(t, filepath.Join(*binaries, "etcd"), "--data-dir="+t.TempDir(), "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)

	keys, port := newKeyPair(t), freePort(t)
	start(t, filepath.Join(*binaries, "kube-apiserver"), append(flags,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		fmt.Sprint("--secure-port=", port), "--etcd-servers="+etcd, "--cert-dir="+t.TempDir(),
		"--tls-cert-file="+keys.certFile, "--tls-private-key-file="+keys.keyFile,
		"--service-account-key-file="+keys.keyFile, "--service-account-signing-key-file="+keys.keyFile,
		"--service-account-issuer=https://127.0.0.1", "--service-cluster-ip-range=10.0.0.0/24",
		"--authorization-mode=RBAC", "--token-auth-file="+writeFile(t, []byte("test-admin,admin,1,system:masters\n")))...)

	config := &rest.Config{Host: fmt.Sprint("https://127.0.0.1:", port), BearerToken: "test-admin", QPS: -1}
	config.CAData = keys.certPEM
	c := cluster{kubernetes.NewForConfigOrDie(config), config}
	require.Eventually(t, func() bool {
		if c.Discovery().RESTClient().Get().AbsPath("/readyz").Do(t.Context()).Error() != nil {
			return false
		}
		// No controller runs here to make this account.
		_, err := c.CoreV1().ServiceAccounts("default").Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, metav1.CreateOptions{})
		return err == nil
	}, patience, interval, "the API server did not start")
	return c
}

// kubeconfig writes a file with which a program reaches this cluster as the holder of a token.
func (c cluster) kubeconfig(t *testing.T, token string) string {
	t.Helper()
	content, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: c.config.Host, CertificateAuthorityData: c.config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	})
	require.NoError(t, err)
	return writeFile(t, content)
}

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	fakediscovery "k8s.io/client-go/discovery/fake"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/util/cert"
)

func Example_parseGates() {
	gates := map[string]bool{}
	fmt.Println(parseGates("NodeDeclaredFeatures=true", gates), gates)
	fmt.Println(parseGates("NodeDeclaredFeatures", gates))
	// Output:
	// <nil> map[NodeDeclaredFeatures:true]
	// "NodeDeclaredFeatures" is not like Name=true
}

const resize = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
	"uid": "1", "operation": "UPDATE", "resource": {"resource": "pods"}, "subResource": "resize",
	"oldObject": {"metadata": {"generation": 1}, "spec": {"nodeName": "old"}},
	"object": {"metadata": {"generation": 2}, "spec": {"nodeName": "old", "resources": {"requests": {"cpu": "1"}}}}}}`

func TestServesUntilDrained(t *testing.T) {
	client := fake.NewClientset(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "old"}})
	client.Discovery().(*fakediscovery.FakeDiscovery).FakedServerVersion = &version.Info{GitVersion: "v1.37.0-gke.100"}
	s := server{client: client, certFile: filepath.Join(t.TempDir(), "crt"), keyFile: filepath.Join(t.TempDir(), "key"), drain: 2 * time.Second}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.ErrorContains(t, s.serve(t.Context(), listener), "serving certificate")

	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(s.certFile, certPEM, 0o600))
	require.NoError(t, os.WriteFile(s.keyFile, keyPEM, 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	https := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	base := "https://" + listener.Addr().String()
	answers := func(path string, code int) func() bool {
		return func() bool {
			response, err := https.Get(base + path)
			return err == nil && response.Body.Close() == nil && response.StatusCode == code
		}
	}

	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- s.serve(ctx, listener) }()
	require.Eventually(t, answers("/readyz", http.StatusOK), 30*time.Second, 10*time.Millisecond)

	stop()
	require.True(t, answers("/readyz", http.StatusServiceUnavailable)())
	require.True(t, answers("/healthz", http.StatusOK)())
	response, err := https.Post(base+"/validate", "application/json", strings.NewReader(resize))
	require.NoError(t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Contains(t, string(body), `"allowed":false`)
	require.Contains(t, string(body), "does not declare the features that the update needs: InPlacePodLevelResourcesVerticalScaling")
	require.NoError(t, <-done)
}

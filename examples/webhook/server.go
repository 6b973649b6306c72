package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/nodefit/nodefit/framework/admission"
	"github.com/nodefit/nodefit/release"
)

// The API server waits 30 seconds for a webhook at the most.
const requestTimeout = 30 * time.Second

type server struct {
	client            kubernetes.Interface
	gates             map[string]bool
	certFile, keyFile string
	drain             time.Duration
}

// serve answers until ctx ends, and then finishes the requests in flight.
func (s server) serve(ctx context.Context, listener net.Listener) error {
	// The cache must outlive ctx, since requests still come while draining.
	cacheCtx, stopCache := context.WithCancel(context.WithoutCancel(ctx))
	defer stopCache()
	informer := coreinformers.NewNodeInformer(s.client, 0, cache.Indexers{})
	if err := informer.SetTransform(keepDeclaredFeatures); err != nil {
		return err
	}
	validator, err := s.newValidator(informer)
	if err != nil {
		return err
	}
	// Reading the pair for each connection picks up a renewed certificate.
	certificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(s.certFile, s.keyFile)
		return &pair, err
	}
	if _, err := certificate(nil); err != nil {
		return fmt.Errorf("loading the serving certificate: %w", err)
	}
	go informer.RunWithContext(cacheCtx)

	mux := http.NewServeMux()
	mux.Handle("/validate", validator.Handler())
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !informer.HasSynced() || ctx.Err() != nil {
			http.Error(w, "not ready", http.StatusServiceUnavailable)
		}
	})
	httpServer := &http.Server{
		Handler: mux, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout,
		TLSConfig: &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: certificate},
	}
	failed := make(chan error, 1)
	go func() { failed <- httpServer.ServeTLS(listener, "", "") }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	time.Sleep(s.drain)
	shutdownCtx, cancel := context.WithTimeout(cacheCtx, requestTimeout)
	defer cancel()
	return httpServer.Shutdown(shutdownCtx)
}

func (s server) newValidator(nodes cache.SharedIndexInformer) (*admission.Validator, error) {
	info, err := s.client.Discovery().ServerVersion()
	if err != nil {
		return nil, fmt.Errorf("asking for the cluster's version: %w", err)
	}
	version, err := release.Parse(info.GitVersion)
	if err != nil {
		return nil, err
	}
	gates := release.Gates(version, s.gates)
	if err := gates.Validate(); err != nil {
		return nil, err
	}
	log.Printf("cluster %s, answered with the tables of %s; NodeDeclaredFeatures is %t", version, version.Nearest(), gates.Enabled("NodeDeclaredFeatures"))
	return admission.New(nil, admission.Options{
		Release: version, Gates: gates, Nodes: corelisters.NewNodeLister(nodes.GetIndexer()), Ready: nodes.HasSynced,
	})
}

// keepDeclaredFeatures keeps the cache small on a large cluster.
func keepDeclaredFeatures(obj any) (any, error) {
	node, ok := obj.(*corev1.Node)
	if !ok {
		return obj, nil
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: node.Name, ResourceVersion: node.ResourceVersion},
		Status:     corev1.NodeStatus{DeclaredFeatures: node.Status.DeclaredFeatures},
	}, nil
}

// Command webhook is a validating admission webhook that refuses a pod update
// which the pod's node cannot carry out. It keeps no state but a cache of the
// nodes, so it scales by replicas. manifests.yaml installs it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	s := server{gates: map[string]bool{}}
	address := flag.String("listen", ":8443", "the address to serve on")
	kubeconfig := flag.String("kubeconfig", "", "a kubeconfig file; without it, the pod's service account")
	flag.StringVar(&s.certFile, "tls-cert", "/etc/webhook/tls/tls.crt", "the serving certificate")
	flag.StringVar(&s.keyFile, "tls-key", "/etc/webhook/tls/tls.key", "its key")
	flag.DurationVar(&s.drain, "drain", 5*time.Second, "how long to keep serving after SIGTERM, while the Service drops this replica")
	flag.Func("feature-gates", "the API server's gates where they differ from the defaults, as A=true,B=false",
		func(list string) error { return parseGates(list, s.gates) })
	flag.Parse()

	if err := run(s, *address, *kubeconfig); err != nil {
		log.Fatal(err)
	}
}

func run(s server, address, kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	if s.client, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return s.serve(ctx, listener)
}

func parseGates(list string, into map[string]bool) error {
	for entry := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(entry, "=")
		on, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("%q is not like Name=true", entry)
		}
		into[name] = on
	}
	return nil
}

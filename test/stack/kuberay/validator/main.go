// Command validator serves KubeRay's own RayJob validator on loopback, as a peer for the benchmark.
// The operator has no flag to bind its webhook.
//
//	validator PORT CERT-DIR
package main

import (
	"log"
	"os"
	"strconv"

	"github.com/go-logr/logr"
	configapi "github.com/ray-project/kuberay/ray-operator/apis/config/v1alpha1"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	webhooks "github.com/ray-project/kuberay/ray-operator/pkg/webhooks/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

func main() {
	port, err := strconv.Atoi(os.Args[1])
	must(err)
	// Without its log line for each request, the peer is at its fastest.
	ctrl.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	must(rayv1.AddToScheme(scheme))
	server := webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: port, CertDir: os.Args[2]})
	// The manager is never started, so it makes no request.
	manager, err := ctrl.NewManager(&rest.Config{Host: "127.0.0.1"}, ctrl.Options{Scheme: scheme, WebhookServer: server})
	must(err)
	must(webhooks.SetupRayJobWebhookWithManager(manager, configapi.Configuration{}))
	must(server.Start(ctrl.SetupSignalHandler()))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Command defaulter serves Kueue's own RayJob defaulter on loopback with no cluster behind it, as a peer for
// the benchmark.
//
//	defaulter PORT CERT-DIR
package main

import (
	"log"
	"os"
	"strconv"

	"github.com/go-logr/logr"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/kueue/pkg/cache/queue"
	"sigs.k8s.io/kueue/pkg/cache/scheduler"
	"sigs.k8s.io/kueue/pkg/controller/jobframework"
	"sigs.k8s.io/kueue/pkg/controller/jobs/rayjob"
)

func main() {
	port, err := strconv.Atoi(os.Args[1])
	check(err)
	// Without its log lines, the peer is at its fastest.
	ctrl.SetLogger(logr.Discard())
	options := ctrl.Options{
		Scheme:        runtime.NewScheme(),
		WebhookServer: webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: port, CertDir: os.Args[2]}),
	}
	check(rayv1.AddToScheme(options.Scheme))
	// The manager is never started, so it makes no request.
	manager, err := ctrl.NewManager(&rest.Config{Host: "127.0.0.1"}, options)
	check(err)
	cache := scheduler.New(manager.GetClient())
	queues := queue.NewManagerForUnitTests(manager.GetClient(), cache)
	check(rayjob.SetupRayJobWebhook(manager, jobframework.WithCache(cache), jobframework.WithQueues(queues)))
	check(options.WebhookServer.Start(ctrl.SetupSignalHandler()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

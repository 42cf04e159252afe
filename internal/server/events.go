package server

import (
	"context"
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"

	"raygate.io/raygate/pkg/engine"
	"raygate.io/raygate/pkg/finding"
)

const (
	// A namespace gets eventBurst Events from a replica at once, and then one every ten seconds.
	eventBurst = 25
	eventRate  = 0.1
	// maxEventMessage is the API server's limit.
	maxEventMessage = 1024
	maxEventErrors  = 5
)

// addEvents has denials recorded. The recorder only queues them, and drops what does not fit.
func (s *server) addEvents() error {
	if !s.Events {
		return nil
	}
	config := rest.CopyConfig(s.Cluster)
	config.Timeout = defaultTimeout
	client, err := corev1client.NewForConfig(config)
	if err != nil {
		return fmt.Errorf("the client for Events: %w", err)
	}
	broadcaster := record.NewBroadcaster(record.WithCorrelatorOptions(record.CorrelatorOptions{
		// By default the limit is for each object, and a tenant can make up any number of names.
		BurstSize: eventBurst, QPS: eventRate, SpamKeyFunc: func(e *corev1.Event) string { return e.Namespace },
	}))
	broadcaster.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: client.Events("")})
	s.admission.events = broadcaster.NewRecorder(runtime.NewScheme(), corev1.EventSource{Component: "raygate"})
	s.background(func(ctx context.Context) {
		<-ctx.Done()
		broadcaster.Shutdown()
	})
	return nil
}

// recordEvent leaves messages out, since they quote values, and more people may read Events than Ray objects.
func (a *admission) recordEvent(req *request, verdict engine.Verdict, errs []finding.Finding) {
	if a.events == nil || req.DryRun {
		return
	}
	object := &corev1.ObjectReference{APIVersion: req.apiVersion(), Kind: req.Kind.Kind, Namespace: verdict.Namespace, Name: clip(verdict.Name, maxCutWarning)}
	if !verdict.Denied() || req.Operation == admissionv1.Update {
		object.UID = types.UID(verdict.UID)
	}
	reason, what := "Denied", "was denied"
	if !verdict.Denied() {
		reason, what = "WouldDeny", "would be denied under enforce"
	}
	shown, rest := choose(errs, maxEventErrors, ruleOf)
	var parts []string
	for _, f := range shown {
		parts = append(parts, strings.TrimSpace("["+f.Rule+"] "+clip(string(f.Field), maxCutWarning)))
	}
	if len(rest) > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", len(rest)))
	}
	message := fmt.Sprintf("%s by %s %s: %s", req.Operation, clip(req.UserInfo.Username, maxCutWarning), what, strings.Join(parts, ", "))
	a.events.Event(object, corev1.EventTypeWarning, reason, clip(message, maxEventMessage))
}

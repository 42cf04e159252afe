package validate

import (
	"net/netip"
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/kubename"
)

// serviceForecast judges the head's Service or a RayService's Serve Service, as KubeRay 1.8 builds them.
type serviceForecast struct {
	forecast
	serve bool
	// own is the user's headService or serveService, or nil; at is its place.
	own *corev1.Service
	at  spot
}

func forEachService(judge func(serviceForecast)) func(*check) {
	return func(c *check) {
		start, head := len(c.findings), c.Cluster.Head()
		if head.Ray() == nil {
			return
		}
		judge(serviceForecast{forecast{check: c, what: "head's Service"}, false, c.Cluster.HeadGroupSpec.HeadService, *spotAt(head.Path).field("headService")})
		if own := usedServeService(c.Service); own != nil {
			judge(serviceForecast{forecast{check: c, what: "Serve Service"}, true, own, *spotAt("spec.serveService")})
		}
		orderByField(c.findings[start:])
	}
}

// usedServeService returns serveService, which KubeRay ignores under incremental upgrades.
func usedServeService(s *rayv1.RayServiceSpec) *corev1.Service {
	if s == nil || s.UpgradeStrategy != nil && ptr.Deref(s.UpgradeStrategy.Type, "") == rayv1.RayServiceNewClusterWithIncrementalUpgrade {
		return nil
	}
	return s.ServeService
}

// kind returns the Service's type: its own, else the head group's serviceType, else ClusterIP.
func (f serviceForecast) kind() corev1.ServiceType {
	switch shared := f.check.Cluster.HeadGroupSpec.ServiceType; {
	case f.own != nil && f.own.Spec.Type != "":
		return f.own.Spec.Type
	case shared != "":
		return shared
	}
	return corev1.ServiceTypeClusterIP
}

func (f serviceForecast) settings() {
	if !f.serve {
		f.sharedSettings()
	}
	if f.own == nil {
		return
	}
	f.name()
	f.labels(f.at.field("metadata.labels"), f.own.Labels, f.overwritten)
	f.annotations(f.at.field("metadata.annotations"), f.own.Annotations)
	s, at := &f.own.Spec, f.at.field("spec")
	f.among(at.field("sessionAffinity"), string(s.SessionAffinity), "session affinity", "", "None", "ClientIP")
	if f.serviceType(at.field("type"), s.Type, s.ExternalName) {
		f.exposure(at, s)
	}
}

// overwritten reports whether KubeRay replaces the value that the user gives to a label of the Service.
func (f serviceForecast) overwritten(key string) bool {
	switch key {
	case utils.RayOriginatedFromCRNameLabelKey, utils.RayOriginatedFromCRDLabelKey, utils.RayClusterServingServiceLabelKey:
		return f.serve
	case utils.RayClusterLabelKey, utils.RayNodeTypeLabelKey, utils.RayIDLabelKey, utils.KubernetesApplicationNameLabelKey, utils.KubernetesCreatedByLabelKey:
		return !f.serve
	}
	return false
}

// sharedSettings checks the fields of the cluster that go into its Services.
func (f serviceForecast) sharedSettings() {
	c := f.check
	f.annotations(spotAt(c.Cluster.Path).field("headServiceAnnotations"), c.Cluster.HeadServiceAnnotations)
	at, kind := spotAt(c.Cluster.Head().Path).field("serviceType"), c.Cluster.HeadGroupSpec.ServiceType
	switch serve := usedServeService(c.Service); {
	case f.own == nil:
		f.serviceType(at, kind, "")
	case f.own.Spec.Type == "":
		f.serviceType(at, kind, f.own.Spec.ExternalName)
	case serve != nil && serve.Spec.Type == "", serve == nil && c.Service != nil && slices.ContainsFunc(f.check.derivedPorts(), derivedPort.serves):
		f.what = "Serve Service"
		f.serviceType(at, kind, ptr.Deref(serve, corev1.Service{}).Spec.ExternalName)
	}
}

func (f serviceForecast) serviceType(at *spot, kind corev1.ServiceType, externalName string) bool {
	if kind != corev1.ServiceTypeExternalName {
		return f.among(at, string(kind), "Service type", "", "ClusterIP", "NodePort", "LoadBalancer")
	}
	if externalName == "" {
		f.refuse(at.path(), "a Service of type ExternalName needs an externalName").fix("use ClusterIP, NodePort or LoadBalancer")
	}
	return false
}

func (f serviceForecast) name() {
	name, at := f.own.Name, f.at.field("metadata.name")
	if name != "" && f.named(at, name, "Service name", dnsLabelForm) && name[0] <= '9' {
		// The feature gate RelaxedServiceNameValidation allows it.
		f.misnamed(at.path(), name, "Service name in most clusters", "a letter first, then "+kubename.DNSLabelForm).doubtIf(true)
	}
}

// exposure checks the settings that only some types of Service may have.
func (f serviceForecast) exposure(at *spot, s *corev1.ServiceSpec) {
	kind := f.kind()
	internal, balanced := kind == corev1.ServiceTypeClusterIP, kind == corev1.ServiceTypeLoadBalancer
	if s.ClusterIP == corev1.ClusterIPNone && (balanced || kind == corev1.ServiceTypeNodePort) {
		f.refuse(at.field("clusterIP").path(), "a "+string(kind)+" Service cannot be headless").fix("remove clusterIP")
	}
	if s.ClusterIP != "" && s.ClusterIP != corev1.ClusterIPNone {
		f.address(at.field("clusterIP"), s.ClusterIP)
	}
	for i, ip := range s.ExternalIPs {
		f.address(at.item("externalIPs", i), ip)
	}
	if f.among(at.field("externalTrafficPolicy"), string(s.ExternalTrafficPolicy), "traffic policy", "", "Cluster", "Local") &&
		s.ExternalTrafficPolicy != "" && internal && len(s.ExternalIPs) == 0 {
		f.refuse(at.field("externalTrafficPolicy").path(), "a ClusterIP Service has no external traffic").fix("remove the policy, or use NodePort or LoadBalancer")
	}
	onlyBalanced := func(field string, set bool) {
		if set && !balanced {
			f.refuse(at.field(field).path(), field+" needs the type LoadBalancer").fix("remove it, or change the type")
		}
	}
	onlyBalanced("loadBalancerSourceRanges", len(s.LoadBalancerSourceRanges) > 0)
	onlyBalanced("loadBalancerClass", s.LoadBalancerClass != nil)
	if s.LoadBalancerClass != nil && balanced {
		f.named(at.field("loadBalancerClass"), *s.LoadBalancerClass, "load balancer class", qualifiedForm)
	}
	onlyBalanced("allocateLoadBalancerNodePorts", s.AllocateLoadBalancerNodePorts != nil)
	for i, text := range s.LoadBalancerSourceRanges {
		if _, err := netip.ParsePrefix(strings.TrimSpace(text)); err != nil {
			// Most API servers still take octets with leading zeros.
			f.refuse(at.item("loadBalancerSourceRanges", i).path(), q(text)+" is not a CIDR range").
				fix("write it as in 10.0.0.0/8, with /32 for one address").doubtIf(strings.Contains(text, "/"))
		}
	}
}

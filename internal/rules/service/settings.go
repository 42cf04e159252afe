package service

import (
	"net/netip"
	"slices"
	"strings"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/facts"
	"raygate.io/raygate/internal/fieldcheck"
	"raygate.io/raygate/internal/fieldpath"
	"raygate.io/raygate/internal/kubename"
	"raygate.io/raygate/pkg/finding"
)

// serviceCheck checks the head's Service or a RayService's Serve Service, as KubeRay 1.8 builds them.
type serviceCheck struct {
	fieldcheck.Checker
	obj   *facts.Object
	serve bool
	// own is the user's headService or serveService, or nil; at is its place.
	own *corev1.Service
	at  fieldpath.Path
}

// forEachService makes a rule of a check of one Service.
func forEachService(checkService func(serviceCheck)) func(*facts.Object, *check.Reporter) {
	return func(obj *facts.Object, report *check.Reporter) {
		head := obj.Cluster.Head()
		if head.Ray() == nil {
			return
		}
		checkService(serviceCheck{
			Checker: fieldcheck.Checker{Report: report, Target: "head's Service"}, obj: obj,
			own: obj.Cluster.HeadGroupSpec.HeadService, at: fieldpath.ChildValue(head.Path, "headService"),
		})
		if own := usedServeService(obj.Service); own != nil {
			checkService(serviceCheck{
				Checker: fieldcheck.Checker{Report: report, Target: "Serve Service"}, obj: obj,
				serve: true, own: own, at: fieldpath.ChildValue("spec", "serveService"),
			})
		}
		report.SortByField()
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
func (c serviceCheck) kind() corev1.ServiceType {
	switch shared := c.obj.Cluster.HeadGroupSpec.ServiceType; {
	case c.own != nil && c.own.Spec.Type != "":
		return c.own.Spec.Type
	case shared != "":
		return shared
	}
	return corev1.ServiceTypeClusterIP
}

var serviceInvalid = check.Rule{
	ID:       "service-invalid",
	Severity: finding.Error,
	Summary:  "The type, name, labels or settings of the head's or Serve's Service are invalid.",
	Applies:  facts.OwnsCluster,
	Check:    forEachService(serviceCheck.settings),
}

func (c serviceCheck) settings() {
	if !c.serve {
		c.sharedSettings()
	}
	if c.own == nil {
		return
	}
	c.name()
	c.Labels(c.at.Child("metadata.labels"), c.own.Labels, c.overwritten)
	c.Annotations(c.at.Child("metadata.annotations"), c.own.Annotations)
	s, at := &c.own.Spec, c.at.Child("spec")
	c.OneOf(at.Child("sessionAffinity"), string(s.SessionAffinity), "session affinity", "", "None", "ClientIP")
	if c.serviceType(at.Child("type"), s.Type, s.ExternalName) {
		c.exposure(at, s)
	}
}

// overwritten reports whether KubeRay replaces the value that the user gives to a label of the Service.
func (c serviceCheck) overwritten(key string) bool {
	switch key {
	case utils.RayOriginatedFromCRNameLabelKey, utils.RayOriginatedFromCRDLabelKey, utils.RayClusterServingServiceLabelKey:
		return c.serve
	case utils.RayClusterLabelKey, utils.RayNodeTypeLabelKey, utils.RayIDLabelKey, utils.KubernetesApplicationNameLabelKey, utils.KubernetesCreatedByLabelKey:
		return !c.serve
	}
	return false
}

// sharedSettings checks the fields of the cluster that go into its Services.
func (c serviceCheck) sharedSettings() {
	obj := c.obj
	c.Annotations(fieldpath.Child(obj.Cluster.Path, "headServiceAnnotations"), obj.Cluster.HeadServiceAnnotations)
	at, kind := fieldpath.Child(obj.Cluster.Head().Path, "serviceType"), obj.Cluster.HeadGroupSpec.ServiceType
	switch serve := usedServeService(obj.Service); {
	case c.own == nil:
		c.serviceType(at, kind, "")
	case c.own.Spec.Type == "":
		c.serviceType(at, kind, c.own.Spec.ExternalName)
	case serve != nil && serve.Spec.Type == "", serve == nil && obj.Service != nil && slices.ContainsFunc(derivedPorts(c.obj), derivedPort.serves):
		c.Target = "Serve Service"
		c.serviceType(at, kind, ptr.Deref(serve, corev1.Service{}).Spec.ExternalName)
	}
}

func (c serviceCheck) serviceType(at *fieldpath.Path, kind corev1.ServiceType, externalName string) bool {
	if kind != corev1.ServiceTypeExternalName {
		return c.OneOf(at, string(kind), "Service type", "", "ClusterIP", "NodePort", "LoadBalancer")
	}
	if externalName == "" {
		c.Invalid(at.Field(), "a Service of type ExternalName needs an externalName").Fix("use ClusterIP, NodePort or LoadBalancer")
	}
	return false
}

func (c serviceCheck) name() {
	name, at := c.own.Name, c.at.Child("metadata.name")
	if name != "" && c.Name(at, name, "Service name", fieldcheck.DNSLabel) && name[0] <= '9' {
		// The feature gate RelaxedServiceNameValidation allows it.
		c.InvalidName(at.Field(), name, "Service name in most clusters", "a letter first, then "+kubename.DNSLabelForm).WarnIf(true)
	}
}

// exposure checks the settings that only some types of Service may have.
func (c serviceCheck) exposure(at *fieldpath.Path, s *corev1.ServiceSpec) {
	kind := c.kind()
	internal, balanced := kind == corev1.ServiceTypeClusterIP, kind == corev1.ServiceTypeLoadBalancer
	if s.ClusterIP == corev1.ClusterIPNone && (balanced || kind == corev1.ServiceTypeNodePort) {
		c.Invalid(at.Child("clusterIP").Field(), "a "+string(kind)+" Service cannot be headless").Fix("remove clusterIP")
	}
	if s.ClusterIP != "" && s.ClusterIP != corev1.ClusterIPNone {
		c.IP(at.Child("clusterIP"), s.ClusterIP)
	}
	for i, ip := range s.ExternalIPs {
		c.IP(at.Item("externalIPs", i), ip)
	}
	if c.OneOf(at.Child("externalTrafficPolicy"), string(s.ExternalTrafficPolicy), "traffic policy", "", "Cluster", "Local") &&
		s.ExternalTrafficPolicy != "" && internal && len(s.ExternalIPs) == 0 {
		c.Invalid(at.Child("externalTrafficPolicy").Field(), "a ClusterIP Service has no external traffic").Fix("remove the policy, or use NodePort or LoadBalancer")
	}
	onlyBalanced := func(field string, set bool) {
		if set && !balanced {
			c.Invalid(at.Child(field).Field(), field+" needs the type LoadBalancer").Fix("remove it, or change the type")
		}
	}
	onlyBalanced("loadBalancerSourceRanges", len(s.LoadBalancerSourceRanges) > 0)
	onlyBalanced("loadBalancerClass", s.LoadBalancerClass != nil)
	if s.LoadBalancerClass != nil && balanced {
		c.Name(at.Child("loadBalancerClass"), *s.LoadBalancerClass, "load balancer class", fieldcheck.QualifiedName)
	}
	onlyBalanced("allocateLoadBalancerNodePorts", s.AllocateLoadBalancerNodePorts != nil)
	for i, text := range s.LoadBalancerSourceRanges {
		if _, err := netip.ParsePrefix(strings.TrimSpace(text)); err != nil {
			// Most API servers still take octets with leading zeros.
			c.Invalid(at.Item("loadBalancerSourceRanges", i).Field(), check.Quote(text)+" is not a CIDR range").
				Fix("write it as in 10.0.0.0/8, with /32 for one address").WarnIf(strings.Contains(text, "/"))
		}
	}
}

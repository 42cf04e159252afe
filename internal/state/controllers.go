package state

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"raygate.io/raygate/pkg/policy"
)

// Controller is a program whose writes raygate trusts.
type Controller string

// The controllers.
const (
	KubeRayOperator Controller = "KubeRay"
	// KueueController is Kueue's manager, or the controller of AppWrappers, which creates what Kueue has admitted.
	KueueController Controller = "Kueue"
)

// controllerRoles holds the ends of the names that the controllers' own manifests and charts give their ClusterRoles.
var controllerRoles = map[string]Controller{
	"kuberay-operator":                KubeRayOperator,
	"kueue-manager-role":              KueueController,
	"appwrapper-manager-role":         KueueController,
	"codeflare-operator-manager-role": KueueController,
}

// Binding is a ClusterRoleBinding of a controller's ClusterRole.
type Binding struct {
	Controller Controller
	// Accounts holds the user names of its ServiceAccounts.
	Accounts []string
}

type bindingBody struct {
	RoleRef  rbacv1.RoleRef   `json:"roleRef"`
	Subjects []rbacv1.Subject `json:"subjects"`
}

// ClusterRoleBindings tell the controllers' accounts, wherever they are installed. A tenant can take a name such as
// default/kuberay-operator, but cannot bind a ClusterRole in all namespaces.
var ClusterRoleBindings = newKindOf(Descriptor{
	Kind: "ClusterRoleBinding", Group: rbacv1.GroupName, Resource: "clusterrolebindings", Versions: []string{"v1"}, Optional: true, LiveOnly: true,
}, func(_ *metadata, body *bindingBody, _ []byte) (*Binding, error) {
	for role, controller := range controllerRoles {
		if !strings.HasSuffix(body.RoleRef.Name, role) {
			continue
		}
		binding := &Binding{Controller: controller}
		for _, subject := range body.Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind {
				binding.Accounts = append(binding.Accounts, ServiceAccountPrefix+subject.Namespace+":"+subject.Name)
			}
		}
		return binding, nil
	}
	return nil, nil
})

// ServiceAccountPrefix starts the user name of a ServiceAccount.
const ServiceAccountPrefix = "system:serviceaccount:"

// Accounts returns a controller's user names: those that the policy lists, and the ServiceAccounts that have its
// ClusterRole in all namespaces.
func (s *Snapshot) Accounts(controller Controller, p *policy.Policy) []string {
	listed := p.KubeRay.OperatorAccounts
	if controller == KueueController {
		if listed = p.Kueue.ControllerAccounts; listed == nil {
			listed = []string{"kueue-system/kueue-controller-manager"}
		}
	}
	accounts := slices.Clone(listed)
	for i, account := range accounts {
		if namespace, name, short := strings.Cut(account, "/"); short && !strings.Contains(account, ":") {
			accounts[i] = ServiceAccountPrefix + namespace + ":" + name
		}
	}
	for _, binding := range ClusterRoleBindings.List(s, "") {
		if binding.Controller == controller {
			accounts = append(accounts, binding.Accounts...)
		}
	}
	return accounts
}

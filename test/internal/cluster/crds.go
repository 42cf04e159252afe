package cluster

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"raygate.io/raygate/internal/state"
	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/tools"
)

// The modules whose CRDs are installed, at the versions in go.mod.
const (
	KubeRayModule = "github.com/ray-project/kuberay/ray-operator"
	KueueModule   = "sigs.k8s.io/kueue"
)

func readCRDs(module, folder string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	dir, err := tools.ModuleDir(module)
	if err != nil {
		return nil, err
	}
	return readCRDFolder(filepath.Join(dir, folder))
}

func readCRDFolder(folder string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	options := envtest.CRDInstallOptions{Paths: []string{folder}, ErrorIfPathMissing: true}
	err := envtest.ReadCRDFiles(&options)
	return options.CRDs, err
}

// InstallCRDs creates or updates CRDs, and waits until they are served.
func (c *Cluster) InstallCRDs(crds []*apiextensionsv1.CustomResourceDefinition) error {
	if err := envtest.CreateCRDs(c.Config, crds); err != nil {
		return err
	}
	return envtest.WaitForCRDs(c.Config, crds, envtest.CRDInstallOptions{MaxTime: process.Patience, PollInterval: 50 * time.Millisecond})
}

// InstallKubeRayCRDs installs, or changes to, the CRDs of the KubeRay module in a folder.
func (c *Cluster) InstallKubeRayCRDs(module string) error {
	crds, err := readCRDFolder(filepath.Join(module, "config", "crd", "bases"))
	if err != nil {
		return err
	}
	return c.InstallCRDs(crds)
}

// KueueCRDs returns Kueue's CRDs with one API version, "v1beta1" or "v1beta2", so that none needs a conversion webhook.
func KueueCRDs(version string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	crds, err := readCRDs(KueueModule, "config/components/crd/bases")
	return slices.DeleteFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		i := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == version })
		if i >= 0 {
			only := crd.Spec.Versions[i]
			only.Storage, only.Deprecated, only.DeprecationWarning = true, false, nil
			crd.Spec.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{only}
		}
		return i < 0
	}), err
}

// InstallKueueCRDs installs KueueCRDs(version). To change the version, remove them first.
func (c *Cluster) InstallKueueCRDs(version string) error {
	crds, err := KueueCRDs(version)
	if err != nil {
		return err
	}
	return c.InstallCRDs(crds)
}

// RemoveKueueCRDs deletes Kueue's CRDs with all their objects, and waits until they are gone.
func (c *Cluster) RemoveKueueCRDs(ctx context.Context) error {
	crds, err := readCRDs(KueueModule, "config/components/crd/bases")
	if err != nil {
		return err
	}
	for _, crd := range crds {
		if err := c.Client.Delete(ctx, crd); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, process.Patience, true, func(ctx context.Context) (bool, error) {
		for _, crd := range crds {
			if err := c.Client.Get(ctx, client.ObjectKeyFromObject(crd), crd); !apierrors.IsNotFound(err) {
				return false, err
			}
		}
		return true, nil
	})
}

// InstallGatewayCRDs installs the Gateway API, which KubeRay needs for incremental upgrades.
func (c *Cluster) InstallGatewayCRDs() error {
	crds, err := readCRDs("sigs.k8s.io/gateway-api", "config/crd/standard")
	if err != nil {
		return err
	}
	return c.InstallCRDs(slices.DeleteFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Names.Kind != "Gateway" && crd.Spec.Names.Kind != "HTTPRoute"
	}))
}

// InstallOpenCRD installs a kind of another project's without its schema.
func (c *Cluster) InstallOpenCRD(d *state.Descriptor) error {
	crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: d.Resource + "." + d.Group}}
	crd.Spec = apiextensionsv1.CustomResourceDefinitionSpec{
		Group: d.Group, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: d.Kind, Plural: d.Resource}, Scope: apiextensionsv1.ClusterScoped,
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
			Name: d.Versions[0], Served: true, Storage: true,
			Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
		}},
	}
	if d.Namespaced {
		crd.Spec.Scope = apiextensionsv1.NamespaceScoped
	}
	return c.InstallCRDs([]*apiextensionsv1.CustomResourceDefinition{crd})
}

package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	kueuev1beta1 "sigs.k8s.io/kueue/apis/kueue/v1beta1"
	kueuev1beta2 "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"raygate.io/raygate/test/internal/tools"
)

// Account is one identity's ways into the cluster.
type Account struct {
	// Client knows the types of Kubernetes, KubeRay and Kueue, and takes unstructured objects too.
	Client client.Client
	Config *rest.Config
	// Kubeconfig is the path of a file, for child processes.
	Kubeconfig string
}

var scheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, rayv1.AddToScheme,
		kueuev1beta1.AddToScheme, kueuev1beta2.AddToScheme)
	utilruntime.Must(builder.AddToScheme(s))
	return s
})

func newAccount(user *envtest.AuthenticatedUser, path string) (*Account, error) {
	kubeconfig, err := user.KubeConfig()
	if err != nil {
		return nil, err
	}
	a := &Account{Config: user.Config(), Kubeconfig: path}
	a.Config.WarningHandlerWithContext = warningHandler{}
	if a.Client, err = client.New(a.Config, client.Options{Scheme: scheme()}); err != nil {
		return nil, err
	}
	return a, os.WriteFile(path, kubeconfig, 0o600)
}

type (
	warningsKey    struct{}
	warningHandler struct{}
)

// CollectWarnings returns a context that appends to list the API server's warnings on the requests made with it,
// one at a time, through any account.
func CollectWarnings(ctx context.Context, list *[]string) context.Context {
	return context.WithValue(ctx, warningsKey{}, list)
}

func (warningHandler) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if list, ok := ctx.Value(warningsKey{}).(*[]string); ok {
		*list = append(*list, text)
	}
}

// Namespace creates a namespace with a new name, and returns the name.
func (a *Account) Namespace(t testing.TB) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	require.NoError(t, a.Client.Create(t.Context(), namespace))
	return namespace.Name
}

// Decode returns the objects in a stream of YAML documents.
func Decode(manifests string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var document runtime.RawExtension
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Raw) == 0 {
			continue
		}
		object := &unstructured.Unstructured{}
		if err := utiljson.Unmarshal(document.Raw, &object.Object); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
}

// Apply applies a stream of YAML documents, server-side. Objects that need a namespace and name none get the given one.
func (a *Account) Apply(ctx context.Context, namespace, manifests string) error {
	objects, err := Decode(manifests)
	if err != nil {
		return err
	}
	return a.ApplyObjects(ctx, namespace, objects...)
}

// ApplyObjects is Apply for decoded objects, which it leaves unchanged.
func (a *Account) ApplyObjects(ctx context.Context, namespace string, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		object = object.DeepCopy()
		namespaced, err := a.Client.IsObjectNamespaced(object)
		if err != nil {
			return err
		}
		if namespaced && object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
		err = a.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test"), client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

var kubectlPath = sync.OnceValues(func() (string, error) { return tools.Path("kubectl") })

// Kubectl runs kubectl in the checkout's top folder, and returns what it prints on both streams.
func (a *Account) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	kubectl, err := kubectlPath()
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, kubectl, args...)
	cache := filepath.Join(filepath.Dir(a.Kubeconfig), "kubectl-cache")
	cmd.Env = append(os.Environ(), "KUBECONFIG="+a.Kubeconfig, "KUBECACHEDIR="+cache, "KUBERC=off")
	cmd.Dir, cmd.Stdin = tools.Root(), strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

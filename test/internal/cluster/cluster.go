// Package cluster runs a real kube-apiserver and etcd on loopback, with RBAC on and KubeRay's CRDs installed.
// There is no kubelet, scheduler or controller manager: pods stay Pending, nothing is garbage collected, and
// a deleted namespace never goes away.
//
// A test package shares one cluster, and gives each test a namespace:
//
//	var kube *cluster.Cluster
//
//	func TestMain(m *testing.M) {
//		cluster.Main(m, func(c *cluster.Cluster) error { kube = c; return nil })
//	}
package cluster

import (
	"fmt"
	"os"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/tools"
)

// Cluster is a running control plane.
type Cluster struct {
	// Account is the administrator's.
	*Account
	// Scope holds the cluster's files. Processes started in it end with the cluster.
	Scope *process.Scope

	plane           envtest.ControlPlane
	apiServer, etcd process.Tethered
}

// Main starts a cluster, calls setUp, runs the tests, stops the cluster and exits.
func Main(m *testing.M, setUp func(*Cluster) error) {
	code := 1
	c, err := Start()
	if err == nil {
		if err = setUp(c); err == nil {
			code = m.Run()
		}
		c.Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "setting up:", err)
	}
	os.Exit(code)
}

// Start starts a cluster, first installing its programs if they are missing.
func Start() (*Cluster, error) {
	module, err := tools.ModuleDir(KubeRayModule)
	if err != nil {
		return nil, err
	}
	return StartWith(module)
}

// StartWith is Start with the CRDs of the KubeRay module in a folder.
func StartWith(kubeRay string) (*Cluster, error) {
	log.SetLogger(logr.Discard())
	scope, err := process.NewScope()
	if err != nil {
		return nil, err
	}
	c := &Cluster{Scope: scope}
	if err := c.start(kubeRay); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(kubeRay string) (err error) {
	if c.apiServer, err = c.tether("kube-apiserver"); err != nil {
		return err
	}
	if c.etcd, err = c.tether("etcd"); err != nil {
		return err
	}
	certs, data := c.Scope.Path("certs"), c.Scope.Path("data")
	if err := os.Mkdir(certs, 0o700); err != nil {
		return err
	}
	logs, err := os.Create(c.Scope.Path("control-plane.log"))
	if err != nil {
		return err
	}
	c.plane.Etcd = &envtest.Etcd{Path: c.etcd.Path, DataDir: data, StartTimeout: process.Patience, Err: logs}
	// With a folder of its own, the API server keeps its certificates over a restart.
	c.plane.APIServer = &envtest.APIServer{Path: c.apiServer.Path, CertDir: certs, StartTimeout: process.Patience, Err: logs}
	c.plane.APIServer.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	if err := c.plane.Start(); err != nil {
		text, _ := os.ReadFile(logs.Name())
		return fmt.Errorf("%w\n%s", err, text)
	}
	if c.Account, err = c.User("admin", "system:masters"); err != nil {
		return err
	}
	return c.InstallKubeRayCRDs(kubeRay)
}

func (c *Cluster) tether(name string) (process.Tethered, error) {
	program, err := tools.Path(name)
	if err != nil {
		return process.Tethered{}, err
	}
	return c.Scope.Tether(program)
}

// Stop ends the cluster and every process in its scope.
func (c *Cluster) Stop() {
	c.apiServer.Kill()
	c.etcd.Kill()
	_ = c.plane.Stop() // It only waits here, and complains if the processes are gone already.
	c.Scope.Close()
}

// StopAPIServer ends the API server as a crash would. etcd keeps the data.
func (c *Cluster) StopAPIServer() {
	c.apiServer.Kill()
	_ = c.plane.APIServer.Stop() // As in Stop.
}

// StartAPIServer brings the API server back, at the same address and with the same accounts.
func (c *Cluster) StartAPIServer() error {
	return c.plane.APIServer.Start()
}

// User returns an account that has the permissions bound to its name and groups.
func (c *Cluster) User(name string, groups ...string) (*Account, error) {
	user, err := c.plane.AddUser(envtest.User{Name: name, Groups: groups}, &rest.Config{QPS: -1})
	if err != nil {
		return nil, err
	}
	return newAccount(user, c.Scope.Path("kubeconfig"))
}

// ServiceAccount returns an account that the API server takes for a ServiceAccount, which need not exist.
func (c *Cluster) ServiceAccount(namespace, name string) (*Account, error) {
	return c.User("system:serviceaccount:"+namespace+":"+name, "system:serviceaccounts", "system:serviceaccounts:"+namespace)
}

// Package registry runs Debian's docker-registry on loopback, and makes images to put in it.
package registry

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"raygate.io/raygate/test/internal/process"
	"raygate.io/raygate/test/internal/tools"
)

// The login of a registry that wants one.
const (
	User     = "tester"
	Password = "correct-horse-battery"
	// bcrypt is the hash of Password.
	bcrypt = "$2b$04$KqNf419PRFy1ueNnJVBXfOuK1H9XVtgA7fHe3aCfRagS21v3W3LIy"
)

// Registry is a running registry, behind a proxy that counts what is asked of it.
type Registry struct {
	// Host is the proxy's address, and Direct the registry's own.
	Host, Direct        string
	Requests, BlobBytes atomic.Int64
	// Intercept, if set, may answer a request in the registry's place.
	Intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]

	process *process.Process
	proxy   *httptest.Server
}

// Start returns once the registry answers.
func Start(scope *process.Scope, login bool) (*Registry, error) {
	program, err := tools.Path("docker-registry")
	if err != nil {
		return nil, err
	}
	r, base := &Registry{}, scope.Path("registry")
	if r.Direct, err = process.FreeAddress(); err != nil {
		return nil, err
	}
	config := fmt.Sprintf("version: 0.1\nlog: {level: error}\nhttp: {addr: %q}\nstorage: {filesystem: {rootdirectory: %q}}\n", r.Direct, base+".data")
	if login {
		config += fmt.Sprintf("auth: {htpasswd: {realm: test, path: %q}}\n", base+".htpasswd")
	}
	if err := errors.Join(os.WriteFile(base+".yaml", []byte(config), 0o600), os.WriteFile(base+".htpasswd", []byte(User+":"+bcrypt+"\n"), 0o600)); err != nil {
		return nil, err
	}
	if r.process, err = scope.Start(nil, program, "serve", base+".yaml"); err != nil {
		return nil, err
	}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.Direct})
	forward.ModifyResponse = func(answer *http.Response) error {
		if answer.Request.Method == http.MethodGet && strings.Contains(answer.Request.URL.Path, "/blobs/") {
			r.BlobBytes.Add(answer.ContentLength)
		}
		return nil
	}
	r.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.Requests.Add(1)
		if intercept := r.Intercept.Load(); intercept == nil || !(*intercept)(w, request) {
			forward.ServeHTTP(w, request)
		}
	}))
	r.Host = r.proxy.Listener.Addr().String()
	return r, r.process.WaitFor(func() error {
		answer, err := http.Get("http://" + r.Direct + "/v2/")
		if err != nil {
			return err
		}
		return answer.Body.Close()
	})
}

// Stop ends the registry.
func (r *Registry) Stop() {
	r.proxy.Close()
	r.process.Kill()
}

// Push stores an image or an index as repository:tag.
func (r *Registry) Push(tag string, image remote.Taggable) error {
	ref, err := name.NewTag(r.Direct + "/" + tag)
	if err != nil {
		return err
	}
	return remote.Push(ref, image, remote.WithAuth(&authn.Basic{Username: User, Password: Password}))
}

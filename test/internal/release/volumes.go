package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Mount returns a folder that holds one of the pod's volumes, and keeps it current until ctx ends.
func (r *Release) Mount(ctx context.Context, name string) (string, error) {
	i := slices.IndexFunc(r.Pod.Volumes, func(v corev1.Volume) bool { return v.Name == name })
	if i < 0 {
		return "", fmt.Errorf("the pod has no volume %q", name)
	}
	volume, dir := r.Pod.Volumes[i], r.cluster.Scope.Path(name)
	if err := os.Mkdir(dir, 0o700); err != nil || volume.EmptyDir != nil {
		return dir, err
	}
	var written map[string][]byte
	sync := func() error {
		files, err := r.read(context.WithoutCancel(ctx), volume) // client-go logs a cancelled read as an error.
		if err != nil || maps.EqualFunc(files, written, bytes.Equal) {
			return err
		}
		if err = project(dir, files); err == nil {
			written = files
		}
		return err
	}
	if err := sync(); err != nil {
		return "", err
	}
	// Like a kubelet, it keeps the last files while the source cannot be read.
	go wait.Until(func() { _ = sync() }, 200*time.Millisecond, ctx.Done())
	return dir, nil
}

func (r *Release) read(ctx context.Context, volume corev1.Volume) (map[string][]byte, error) {
	switch {
	case volume.Secret != nil:
		var secret corev1.Secret
		err := r.cluster.Client.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: volume.Secret.SecretName}, &secret)
		if optional := volume.Secret.Optional; optional != nil && *optional {
			err = client.IgnoreNotFound(err)
		}
		return secret.Data, err
	case volume.ConfigMap != nil:
		var configMap corev1.ConfigMap
		err := r.cluster.Client.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: volume.ConfigMap.Name}, &configMap)
		files := map[string][]byte{}
		for name, text := range configMap.Data {
			files[name] = []byte(text)
		}
		return files, err
	}
	return nil, fmt.Errorf("volume %q is not a Secret, a ConfigMap or an emptyDir", volume.Name)
}

// project changes all the files at once, as a kubelet does: each is a link through ..data, which is swapped.
func project(dir string, files map[string][]byte) error {
	version, err := os.MkdirTemp(dir, "..version")
	if err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(version, name), data, 0o600); err != nil {
			return err
		}
	}
	next := filepath.Join(dir, "..next")
	if err := errors.Join(os.Symlink(filepath.Base(version), next), os.Rename(next, filepath.Join(dir, "..data"))); err != nil {
		return err
	}
	for name := range files {
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return nil
}

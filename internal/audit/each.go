package audit

import (
	"context"

	"raygate.io/raygate/internal/kube"
)

// Each visits the Ray objects of a namespace as JSON. An empty namespace stands for all.
func Each(ctx context.Context, client *kube.Client, namespace string, visit func(apiVersion, kind string, data []byte) error) error {
	resources, err := rayResources(ctx, client)
	if err != nil {
		return err
	}
	for _, r := range resources {
		if err := r.each(ctx, client, namespace, func(data []byte) error { return visit(r.apiVersion, r.kind, data) }); err != nil {
			return err
		}
	}
	return nil
}

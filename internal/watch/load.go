package watch

import (
	"context"
	"errors"
	"log/slog"

	"raygate.io/raygate/internal/kube"
	"raygate.io/raygate/pkg/inventory"
)

// Load fills the store once, page by page. A kind that is not installed, or that the API server refuses to
// list, is left unknown; Store.Fault has the refusal. The error is for a cluster that cannot be read at all.
func Load(ctx context.Context, client *kube.Client, store *inventory.Store) error {
	for _, s := range sources(client, store, slog.Default()) {
		switch list, err := client.List(ctx, s.resource()); {
		case err == nil:
			s.replace(list.Items)
		case errors.Is(err, kube.ErrNotInstalled):
			s.forget(ctx, nil)
		case !kube.Answered(err) || !s.forget(ctx, err):
			return err
		}
	}
	return nil
}

package watch

import (
	"context"
	"errors"
	"log/slog"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"raygate.io/raygate/pkg/inventory"
)

// Load fills the store once, page by page. A kind that is not installed, or that the API server refuses to
// list, is left unknown; Store.Fault has the refusal. The error is for a cluster that cannot be read at all.
func Load(ctx context.Context, config *rest.Config, store *inventory.Store) error {
	a, err := newAPI(config)
	if err != nil {
		return err
	}
	for _, s := range sources(a, store, slog.Default(), func() {}) {
		switch list, err := a.list(ctx, s.resource); {
		case err == nil:
			s.replace(list.Items)
		case errors.Is(err, errNotInstalled):
			s.forget(ctx, nil)
		case !answered(err) || !s.forget(ctx, err):
			return err
		}
	}
	return nil
}

// answered tells an error that the API server sent from a failure to reach it.
func answered(err error) bool {
	_, ok := errors.AsType[*apierrors.StatusError](err)
	return ok
}

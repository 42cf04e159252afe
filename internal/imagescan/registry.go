package imagescan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// ErrMissing says that a registry has answered, and has no such image.
var ErrMissing = errors.New("the registry has no such tag or digest")

var errCredentials = errors.New("cannot get the credentials; check the Docker config and its credential helper")

// FromRegistry reads an image's manifest and config with the user's Docker credentials.
func FromRegistry(ctx context.Context, ref string, platform v1.Platform) (*Image, error) {
	image, err := fromRegistry(ctx, ref, platform)
	return image, explain(err)
}

func fromRegistry(ctx context.Context, ref string, platform v1.Platform) (*Image, error) {
	parsed, err := name.ParseReference(ref)
	if err != nil {
		return nil, err
	}
	puller, err := remote.NewPuller(remote.WithAuthFromKeychain(discreetKeychain{}), remote.WithUserAgent("raygate"))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, stallTime)
	defer cancel()
	top, err := puller.Get(ctx, parsed)
	if answer, ok := errors.AsType[*transport.Error](err); ok && answer.StatusCode == http.StatusNotFound && strings.Contains(answer.Request.URL.Path, "/manifests/") {
		return nil, ErrMissing
	} else if err != nil {
		return nil, err
	}
	var image v1.Image
	var platforms []string
	if top.MediaType.IsIndex() {
		var index v1.ImageIndex
		if index, err = top.ImageIndex(); err == nil {
			image, platforms, err = pick(index, platform)
		}
	} else {
		image, err = top.Image()
	}
	if err != nil {
		return nil, err
	}
	// Layers are asked for by digest, so that the URLs which a manifest may list for them are never followed.
	return fromManifest(top.Digest, image, platforms, func(ctx context.Context, digest v1.Hash) (io.ReadCloser, error) {
		blob, err := puller.Layer(ctx, parsed.Context().Digest(digest.String()))
		if err != nil {
			return nil, err
		}
		return blob.Compressed()
	})
}

// discreetKeychain drops the text of errors, which may quote the config or a helper's output.
type discreetKeychain struct{}

func (discreetKeychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	auth, err := authn.DefaultKeychain.Resolve(target)
	if err != nil {
		return nil, errCredentials
	}
	return auth, nil
}

// explain words an error without a registry's own text, which may echo credentials, and without URLs, which may be signed.
func explain(err error) error {
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		switch status := answer.StatusCode; status {
		case http.StatusUnauthorized, http.StatusForbidden:
			return fmt.Errorf("the registry refused the login (HTTP %d); run `docker login` for it, and check that the repository exists", status)
		case http.StatusTooManyRequests:
			return errors.New("the registry's rate limit is reached (HTTP 429); log in, or try again later")
		default:
			return fmt.Errorf("the registry answered HTTP %d %s", status, http.StatusText(status))
		}
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the registry: %w", failure.Err)
	}
	// go-containerregistry quotes the whole answer of a token service that it cannot use.
	if err != nil && strings.Contains(err.Error(), "bearer response") {
		return errors.New("the registry's token service gave no token")
	}
	return err
}

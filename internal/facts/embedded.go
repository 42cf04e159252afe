package facts

import (
	"slices"
	"strings"

	"raygate.io/raygate/internal/embedded"
)

// JobRuntimeEnv returns a job's runtimeEnvYAML, which is absent for the other kinds.
func (o *Object) JobRuntimeEnv() embedded.Value {
	return o.runtimeEnv.get(func() *embedded.Document {
		if o.Job == nil {
			return embedded.Parse("", "")
		}
		return embedded.Parse(o.Job.Path.Child("runtimeEnvYAML"), o.Job.RuntimeEnvYAML)
	}).Root()
}

// ServeConfig returns a RayService's serveConfigV2, which is absent for the other kinds.
func (o *Object) ServeConfig() embedded.Value {
	return o.serveConfig.get(func() *embedded.Document {
		if o.Service == nil {
			return embedded.Parse("", "")
		}
		return embedded.Parse("spec.serveConfigV2", o.Service.ServeConfigV2)
	}).Root()
}

// Applications returns Serve's applications.
func (o *Object) Applications() []embedded.Value { return o.ServeConfig().Get("applications").Items() }

// Deployments returns the deployments of all Serve's applications.
func (o *Object) Deployments() []embedded.Value {
	return o.deployments.get(func() []embedded.Value {
		var deployments []embedded.Value
		for _, app := range o.Applications() {
			deployments = append(deployments, app.Get("deployments").Items()...)
		}
		return deployments
	})
}

// RuntimeEnvs returns the runtime envs that reach Ray: a job's, or those of Serve's applications, deployments and models.
func (o *Object) RuntimeEnvs() []embedded.Value {
	return o.runtimeEnvs.get(func() []embedded.Value {
		var envs []embedded.Value
		if Submitted(o) {
			envs = append(envs, o.JobRuntimeEnv())
		}
		for _, app := range o.Applications() {
			envs = append(envs, app.Get("runtime_env"))
		}
		for _, deployment := range o.Deployments() {
			envs = append(envs, deployment.Get("ray_actor_options").Get("runtime_env"))
		}
		for _, app := range o.LLMApps() {
			for _, model := range app.Models {
				envs = append(envs, model.Get("runtime_env"), model.Actor().Get("runtime_env"))
			}
			for _, helper := range app.Helpers() {
				envs = append(envs, helper.Get("ray_actor_options").Get("runtime_env"))
			}
		}
		return slices.DeleteFunc(envs, func(env embedded.Value) bool { return len(env.Fields()) == 0 })
	})
}

// MaxRuntimeEnvImageBytes bounds the different image references in an object's runtime envs, which are slow to read.
const MaxRuntimeEnvImageBytes = 64 << 10

// RuntimeEnvImage is an image that Ray pulls for a runtime env.
type RuntimeEnvImage struct {
	Ref string
	At  embedded.Value
}

type runtimeEnvImages struct {
	list      []RuntimeEnvImage
	pastLimit bool
}

// RuntimeEnvImages returns the images of the runtime envs, as far as MaxRuntimeEnvImageBytes allows.
func (o *Object) RuntimeEnvImages() []RuntimeEnvImage { return o.envImages.get(o.findEnvImages).list }

// TooManyRuntimeEnvImages reports whether RuntimeEnvImages has left some out.
func (o *Object) TooManyRuntimeEnvImages() bool { return o.envImages.get(o.findEnvImages).pastLimit }

func (o *Object) findEnvImages() (found runtimeEnvImages) {
	seen, size := map[string]bool{}, 0
	for _, env := range o.RuntimeEnvs() {
		for _, v := range []embedded.Value{env.Get("image_uri"), env.Get("container").Get("image")} {
			ref, _ := v.Data.(string)
			if ref = strings.TrimPrefix(ref, "docker://"); ref == "" {
				continue
			}
			if !seen[ref] {
				seen[ref], size = true, size+len(ref)
			}
			if found.pastLimit = size > MaxRuntimeEnvImageBytes; found.pastLimit {
				return found
			}
			found.list = append(found.list, RuntimeEnvImage{ref, v})
		}
	}
	return found
}

package facts

import (
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
)

// ServePort returns the port of Serve's HTTP proxy.
func (o *Object) ServePort() int64 {
	if port, stated := o.ServeConfig().Get("http_options").Get("port").Number(); stated {
		return int64(port)
	}
	return utils.DefaultServingPort
}

// ServeGRPCPort returns the port of Serve's gRPC proxy, and whether one runs, which takes a servicer function.
func (o *Object) ServeGRPCPort() (port int64, runs bool) {
	const byDefault = 9000
	options := o.ServeConfig().Get("grpc_options")
	runs = len(options.Get("grpc_servicer_functions").Items()) > 0
	if port, stated := options.Get("port").Number(); stated {
		return int64(port), runs
	}
	return byDefault, runs
}

// AsksForServeService reports whether an object that is no RayService has KubeRay make a Service for Serve.
func (o *Object) AsksForServeService() bool {
	return o.Service == nil && o.Passed.Annotations[utils.EnableServeServiceKey] == utils.EnableServeServiceTrue
}

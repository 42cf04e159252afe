package facts

import (
	authenticationv1 "k8s.io/api/authentication/v1"

	"raygate.io/raygate/pkg/policy"
)

// User returns who asks for the object. It has no name offline, nor for a job that a RayCronJob starts.
func (o *Object) User() authenticationv1.UserInfo { return o.in.User }

// UndecidedOverrides returns those that were left out only because the namespace's labels are not known.
func (o *Object) UndecidedOverrides() []*policy.Override { return o.in.Undecided }

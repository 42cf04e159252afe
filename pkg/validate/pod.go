package validate

// podRules predict what the API server says of the Pods, Jobs and Services that KubeRay creates.
var podRules = []Rule{}

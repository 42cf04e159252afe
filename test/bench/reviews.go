package main

import (
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"
)

const reviewFormat = `{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{"uid":"00000000-0000-4000-8000-%012[1]d",` +
	`"kind":{"group":"ray.io","version":"v1","kind":"RayJob"},"resource":{"group":"ray.io","version":"v1","resource":"rayjobs"},` +
	`"requestKind":{"group":"ray.io","version":"v1","kind":"RayJob"},"requestResource":{"group":"ray.io","version":"v1","resource":"rayjobs"},` +
	`"name":"job-%[1]d","namespace":"team-%[2]d","operation":"CREATE","userInfo":{"username":"ci","groups":["ml","system:authenticated"]},` +
	`"object":%[3]s,"oldObject":null,"dryRun":false,` +
	`"options":{"kind":"CreateOptions","apiVersion":"meta.k8s.io/v1","fieldManager":"kubectl-create","fieldValidation":"Strict"}}}`

// managedFields is the API server's record of who wrote a job's fields, which every webhook is sent.
const managedFields = `  managedFields:
  - apiVersion: ray.io/v1
    fieldsType: FieldsV1
    manager: kubectl-create
    operation: Update
    time: "2030-01-01T00:00:00Z"
    fieldsV1:
      f:metadata: {"f:labels": {.: {}, "f:kueue.x-k8s.io/queue-name": {}}}
      f:spec:
        .: {}
        f:backoffLimit: {}
        f:entrypoint: {}
        f:runtimeEnvYAML: {}
        f:submissionMode: {}
        f:ttlSecondsAfterFinished: {}
        f:rayClusterSpec:
          .: {}
          f:rayVersion: {}
          f:workerGroupSpecs: {}
          f:headGroupSpec: {.: {}, "f:rayStartParams": {.: {}}, "f:template": {.: {}, "f:spec": {.: {}, "f:containers": {}}}}
`

// reviews returns varied reviews of RayJobs as the API server sends them, with its defaults and metadata:
// before mutation, or after it.
func reviews(mutated bool) [][]byte {
	metadata, spec := managedFields, "  backoffLimit: 0\n  submissionMode: K8sJobMode\n  ttlSecondsAfterFinished: 0\n"
	if mutated {
		metadata += "  creationTimestamp: \"2030-01-01T00:00:00Z\"\n  generation: 1\n  uid: 00000000-0000-4000-8000-000000000000\n"
		spec += "  suspend: true\n  shutdownAfterJobFinishes: true\n"
	}
	complete := strings.NewReplacer("\nspec:\n", "\n"+metadata+"spec:\n"+spec, "      minReplicas:", "      numOfHosts: 1\n      minReplicas:")
	bodies := make([][]byte, 2000)
	for id := range bodies {
		bodies[id] = fmt.Appendf(nil, reviewFormat, id, id%50, must(yaml.YAMLToJSON([]byte(complete.Replace(job(id, 1))))))
	}
	return bodies
}

package validate

import (
	"slices"

	"raygate.io/raygate/pkg/finding"
)

// The ids of findings that the engine reports itself.
const (
	InternalError = "internal-error"
	InputLimit    = "input-limit"
	Unreadable    = "input-unreadable"
)

// The ids of the findings that the API server's own checks give.
const (
	UnknownKind     = "schema-unknown-kind"
	UnknownField    = "schema-unknown-field"
	DuplicateField  = "schema-duplicate-field"
	MissingField    = "schema-missing-field"
	WrongType       = "schema-wrong-type"
	InvalidValue    = "schema-invalid-value"
	DuplicateItem   = "schema-duplicate-item"
	BrokenCRDRule   = "schema-crd-rule"
	InvalidMetadata = "schema-metadata"
)

const (
	deny = finding.Error
	warn = finding.Warning
	off  = finding.Ignore
)

// rules is every built-in rule, in the order in which they run. Each line below is a rule's id, default severity,
// summary and function, and the objects that it applies to.
var rules = slices.Concat(inputRules, schemaRules, podRules, rayRules)

var inputRules = []Rule{
	{"input-syntax", deny, "The file is not YAML or JSON that kubectl can read.", nil, nil},
	{InputLimit, deny, "A document, a quantity or an embedded text is past one of raygate's limits.", embeddedLimit, always},
	{Unreadable, warn, "A value does not fit KubeRay's or Kueue's types, so its object could not be judged or used.", nil, nil},
	{InternalError, warn, "A rule or a look-up failed. The other rules still decide.", nil, nil},
}

// schemaRules are checked by package internal/schema, offline only: in a cluster the API server does it.
var schemaRules = []Rule{
	{UnknownKind, deny, "KubeRay's CRDs serve no such kind or version.", nil, nil},
	{UnknownField, deny, "The CRD has no such field, so the API server refuses the object or drops the field.", nil, nil},
	{DuplicateField, deny, "A mapping has the same key twice, so one of the values is lost.", nil, nil},
	{MissingField, deny, "A field that the CRD requires is missing.", nil, nil},
	{WrongType, deny, "A value has the wrong type, such as a number where the CRD takes a string.", nil, nil},
	{InvalidValue, deny, "A value is outside the CRD's choices, bounds, pattern or format.", nil, nil},
	{DuplicateItem, deny, "A list has two items with the same key, where the CRD wants each once.", nil, nil},
	{BrokenCRDRule, deny, "The object breaks one of the CEL rules in the CRD.", nil, nil},
	{InvalidMetadata, deny, "The object's name, namespace, labels, annotations, finalizers or owners are not valid in Kubernetes.", nil, nil},
}

// podRules predict what the API server says of the Pods, Jobs and Services that KubeRay creates. The CRDs check
// only the shape of a template, so these faults show as an event on a cluster that never becomes ready.
// Kubernetes' own validation cannot be imported; test/differential holds these rules to it.
var podRules = []Rule{
	{"group-name-invalid", deny, "A worker group's name cannot go into its pods' names and labels.", forEachPod(forecast.groupName), cluster},
	{"pod-container-name", deny, "A container's name is invalid, repeated, or that of a container that KubeRay adds.", forEachPod(forecast.containerNames), always},
	{"pod-image-missing", deny, "A container of the head or a worker has no image.", forEachPod(forecast.images), cluster},
	{"pod-mount-without-volume", deny, "A container mounts a volume that its pod does not have.", forEachPod(forecast.mountedVolumes), always},
	{"pod-mount-invalid", deny, "A volume mount has a repeated or invalid path, or an invalid option.", forEachContainer(forecast.mounts), always},
	{"pod-volume-invalid", deny, "A volume has an invalid name, several sources or an incomplete one.", forEachPod(forecast.volumes), always},
	{"pod-request-above-limit", deny, "A container requests more of a resource than its limit.", forEachContainer(forecast.requestsWithinLimits), always},
	{"pod-request-unequal-limit", deny, "A request for GPUs, another extended resource or huge pages has no equal limit.", forEachContainer(forecast.requestsEqualLimits), always},
	{"pod-resource-invalid", deny, "A resource has an unknown name or an amount that Kubernetes refuses, such as half a GPU.", forEachContainer(forecast.resources), always},
	{"pod-port-invalid", deny, "A container port has an invalid number, name or protocol, or repeats a name or a host port.", forEachPod(forecast.ports), always},
	{"pod-env-invalid", deny, "An environment variable has an invalid name or source.", forEachContainer(forecast.env), always},
	{"pod-label-invalid", deny, "A pod template has an invalid label, annotation or node selector.", forEachPod(forecast.podLabels), always},
	{"pod-probe-invalid", deny, "A probe or a lifecycle hook has no single action, or a setting that Kubernetes refuses.", forEachContainer(forecast.probes), always},
	{"pod-toleration-invalid", deny, "A toleration's key, operator, value and effect do not go together.", forEachPod(forecast.tolerations), always},
	{"pod-affinity-invalid", deny, "An affinity term or a topology spread constraint is invalid.", forEachPod(forecast.affinity), always},
	{"pod-restart-policy", deny, "A restart policy is unknown, or is Always on the submitter, which a Job does not allow.", forEachPod(forecast.restartPolicies), always},
	{"pod-security-context", deny, "A security context has an invalid id or profile, or contradicts itself.", forEachPod(forecast.securityContexts), always},
	{"pod-setting-invalid", deny, "Another setting of a pod, such as imagePullPolicy, dnsPolicy or serviceAccountName, is invalid.", podSettings, always},
	{"ports-duplicate", deny, "A Service would list a port or a port name twice, counting the ports that KubeRay adds.", forEachService(serviceForecast.duplicatePorts), cluster},
	{"service-port-invalid", deny, "A port of headService or serveService is invalid.", forEachService(serviceForecast.ownPorts), cluster},
	{"service-invalid", deny, "The type, name, labels or settings of the head's or Serve's Service are invalid.", forEachService(serviceForecast.settings), cluster},
}

// rayRules predict what KubeRay, Kueue and Ray do, and enforce the policy.
var rayRules = []Rule{
	{"api-deprecated-version", warn, "ray.io/v1alpha1 is on its way out.", deprecatedAPI, always},
	{"name-too-long", deny, "KubeRay takes names of at most 53 characters for a RayCluster, 47 for a RayJob or RayService, and 36 for a RayCronJob.", nameLength, always},
	{"name-invalid", deny, "The name must be a DNS-1035 label, since Services are named after it.", nameSyntax, always},
	{"spec-missing", deny, "The CRDs accept an object without a spec.", missingSpec, always},

	{"version-worker-mismatch", deny, "Every group must run the head's Ray version, down to the patch.", workerVersion, cluster},
	{"version-python-mismatch", deny, "Every group must run the same Python. Where a tag states none, its default draws only a warning.", pythonVersion, cluster},
	{"version-rayversion-mismatch", deny, "rayVersion must be the version in the images.", declaredVersion, cluster},
	{"version-not-allowed", deny, "An image's Ray version is outside the policy's ray.versions.", allowedVersion, cluster},
	{"version-unknown", warn, "ray.versions is set, and an image's Ray version cannot be told.", unknownVersion, cluster},
	{"version-submitter-mismatch", warn, "The submitter runs another Ray version than the cluster.", submitterVersion, job},
	{"version-autoscaler-mismatch", warn, "The autoscaler runs another Ray version than the cluster.", autoscalerVersion, autoscaled},
	{"version-feature-too-new", deny, "KubeRay allows token auth, labelRefs, group priorities and idle termination only from a certain rayVersion.", featureVersion, clusterSpec},

	{"image-invalid", deny, "An image reference does not parse.", invalidImage, always},
	{"image-unpublished", warn, "rayproject/ray-ml has no plain version tags after 2.30.", unpublishedImage, cluster},
	{"image-registry-not-allowed", deny, "An image is outside the policy's images.allowedRegistries.", imageRegistry, always},
	{"image-floating-tag", deny, "The policy sets images.forbidFloatingTags, and an image has no tag, `latest` or `nightly`.", floatingTag, always},

	{"group-no-containers", deny, "Every group needs a Ray container.", noContainers, clusterSpec},
	{"group-name-duplicate", deny, "Two worker groups have one name. Only recent CRDs refuse that.", duplicateGroup, cluster},
	{"group-name-reserved", warn, "A worker group is named headgroup.", reservedGroup, cluster},
	{"group-resources-conflict", deny, "A group sets its resources both in its resources field and in rayStartParams.", groupResourcesConflict, clusterSpec},
	{"group-resources-invalid", warn, "A value in a group's resources field is not a quantity.", groupResourcesQuantity, cluster},
	{"group-labels-invalid", deny, "Ray node labels belong in the group's labels field, and must be Kubernetes labels.", groupLabels, clusterSpec},
	{"replicas-bounds", deny, "minReplicas and maxReplicas must not be negative, and must be in order.", replicaBounds, clusterSpec},
	{"replicas-clamped", warn, "KubeRay silently holds replicas between minReplicas and maxReplicas.", replicasClamped, cluster},
	{"replicas-zero", warn, "A job or a service has worker groups, but no replicas and no autoscaler to add any.", workersNeverStart, cluster},
	{"cluster-no-cpus", warn, "No node of the cluster offers Ray a CPU.", clusterWithoutCPUs, cluster},

	{"container-sidecar-first", warn, "KubeRay starts Ray in the first container, whatever it is.", sidecarFirst, cluster},
	{"container-memory-small", warn, "The memory limit is too small for Ray's own processes.", smallMemory, cluster},
	{"container-no-memory-limit", off, "Without a memory limit, Ray takes the node's memory to be its own.", noMemoryLimit, cluster},
	{"container-command-syntax", deny, "A custom command does not parse once KubeRay has appended `&& ray start`.", commandSyntax, cluster},
	{"container-command", warn, "A custom command keeps Ray from starting, or from starting as configured.", customCommand, cluster},
	{"container-read-only-root", warn, "With a read-only root filesystem, Ray needs a volume at /tmp.", readOnlyRoot, cluster},
	{"container-probe-needs-wget", warn, "Below rayVersion 2.53, or without one, KubeRay's probes need wget in the image.", probesWithoutWget, cluster},

	{"ports-no-dashboard", deny, "A head that lists ports must name one dashboard. For a plain RayCluster this is a warning.", noDashboardPort, cluster},
	{"ports-no-gcs", deny, "A head Service that is not headless must pass the GCS port.", noGCSPort, cluster},
	{"ports-no-serve", warn, "A RayService's head that lists ports must name one serve.", noServePort, service},
	{"ports-dashboard-mismatch", warn, "The port named dashboard is not the one that Ray listens on.", dashboardPortMismatch, cluster},
	{"exposure-dashboard", warn, "A LoadBalancer, NodePort or Ingress publishes the dashboard without token auth.", exposedDashboard, cluster},

	{"startparams-unknown-option", deny, "`ray start` has no such option in this Ray version. After 2.54, or for an unknown version, this is a warning.", unknownOption, cluster},
	{"startparams-value", deny, "An option's value has the wrong type. Values with $VAR are not judged.", optionValue, cluster},
	{"startparams-head-only", deny, "A worker group has an option that only the head takes.", headOnlyOption, cluster},
	{"startparams-shell-split", deny, "KubeRay passes values to bash unquoted, and this one does not survive that.", optionSplit, cluster},
	{"startparams-json-quoting", deny, "resources and system-config must still be JSON after bash has removed one level of quotes.", jsonQuoting, cluster},
	{"startparams-resources", deny, "Custom resources must be whole numbers, and not CPU, GPU or memory.", customResources, cluster},
	{"startparams-isolation-off", deny, "A cgroup path and reserved system resources need enable-resource-isolation.", isolationOff, cluster},
	{"startparams-missing-eval", warn, "A custom command expands $KUBERAY_GEN_RAY_START_CMD without eval, and the options need a shell.", startWithoutEval, cluster},
	{"startparams-port-clash", deny, "Two of Ray's ports are equal, or one lies among the workers' ports. Defaults count.", portClash, cluster},
	{"startparams-port-range", deny, "The workers' ports must lie from 1024 to 65535, in order.", portRange, cluster},
	{"startparams-object-store", deny, "The object store must be at least 75 MiB, and fit into the container.", objectStoreSize, cluster},
	{"startparams-missing-gpus", warn, "num-gpus is above the container's GPU limit.", phantomGPUs, cluster},
	{"startparams-dashboard-unreachable", warn, "The dashboard is off, or bound to loopback.", dashboardUnreachable, cluster},

	{"autoscaler-no-cpu", deny, "The autoscaler must be able to tell every group's CPU count.", autoscalerCPU, autoscaled},
	{"autoscaler-start-params", deny, "The autoscaler needs num-cpus, num-gpus and memory as literal whole numbers.", autoscalerParams, autoscaled},
	{"autoscaler-no-start-params", deny, "Before Ray 2.45 the autoscaler needs rayStartParams in every group, if only empty.", autoscalerNoParams, autoscaled},
	{"autoscaler-resources-quoting", deny, "The autoscaler reads the resources option in its own way, and cannot read this one.", autoscalerResources, autoscaled},
	{"autoscaler-no-workers", deny, "The autoscaler needs a worker group.", autoscalerWorkers, autoscaled},
	{"autoscaler-head-port", deny, "The autoscaler finds the head only on port 6379.", autoscalerPort, autoscaled},
	{"autoscaler-no-token", warn, "The autoscaler needs the head's ServiceAccount token.", autoscalerToken, autoscaled},
	{"autoscaler-no-max-replicas", warn, "maxReplicas defaults to 2147483647.", autoscalerUnbounded, autoscaled},
	{"autoscaler-not-enabled", warn, "autoscalerOptions is set, and autoscaling is off.", autoscalerOff, cluster},
	{"autoscaler-v2-required", deny, "Per-group idle timeouts, priorities and idle termination need autoscaler v2 to be asked for.", autoscalerV2Required, clusterSpec},
	{"autoscaler-conflict", deny, "An environment variable or a suspended group contradicts the autoscaler's settings.", autoscalerConflict, clusterSpec},
	{"autoscaler-timeout-negative", deny, "An idle timeout is negative.", autoscalerTimeouts, clusterSpec},

	{"gcsft-redis-without-options", deny, "RAY_REDIS_ADDRESS is set, and fault tolerance is not.", redisWithoutOptions, clusterSpec},
	{"gcsft-conflict", deny, "An older way to configure fault tolerance is mixed with gcsFaultToleranceOptions.", faultToleranceConflict, clusterSpec},
	{"gcsft-options", deny, "gcsFaultToleranceOptions does not fit its backend.", faultToleranceOptions, clusterSpec},
	{"gcsft-no-redis", warn, "The ray.io/ft-enabled annotation is set, and no Redis address.", faultToleranceWithoutRedis, cluster},
	{"gcsft-shared-storage", warn, "A RayService fixes the storage namespace that its clusters use in Redis.", faultToleranceSharedStorage, service},
	{"auth-options", deny, "Kubernetes token auth needs the token mode, and no secretName.", authOptions, clusterSpec},

	{"job-no-cluster", deny, "A job needs a cluster spec or a selector.", jobCluster, job},
	{"job-selector-invalid", deny, "clusterSelector takes a cluster's name under ray.io/cluster.", selectorName, job},
	{"job-cluster-not-found", warn, "The selected RayCluster does not exist. Offline, this needs some RayCluster in the input.", selectedCluster, job},
	{"job-cluster-spec-unused", warn, "A job has both a cluster spec and a selector.", unusedClusterSpec, job},
	{"job-suspend-without-shutdown", deny, "Only a job that shuts its cluster down can be suspended.", suspendWithoutShutdown, job},
	{"job-suspend-with-selector", deny, "A job on a selected cluster cannot be suspended.", suspendWithSelector, job},
	{"job-cluster-suspended", deny, "A job's cluster spec must not be suspended.", suspendedJobCluster, job},
	{"job-ttl-without-shutdown", deny, "ttlSecondsAfterFinished needs shutdownAfterJobFinishes.", ttlWithoutShutdown, job},
	{"job-number-out-of-range", deny, "Deadlines must be positive, and the TTL and backoffLimit not negative.", jobNumbers, job},
	{"job-mode-unknown", deny, "The CRD accepts any submissionMode.", submissionMode, job},
	{"job-mode-conflict", deny, "A field does not go with the submission mode or with clusterSelector.", modeConflict, job},
	{"job-deletion-strategy", deny, "deletionStrategy contradicts itself or the job.", deletionStrategy, job},
	{"job-metadata-version", deny, "In the shell modes, metadata needs a plain rayVersion of 2.6 or later.", jobMetadata, job},
	{"job-metadata-expansion", warn, "The submitter's shell expands $ and backticks in metadata.", metadataExpansion, shellJob},
	{"job-id-reused", warn, "A fixed jobId runs only once on a shared cluster.", reusedJobID, submitted},
	{"job-id-invalid", deny, "jobId goes into the submitter's shell unquoted.", jobIDSyntax, shellJob},
	{"job-log-tail-lost", off, "Before Ray 2.46, `ray job submit` can lose the end of a job's log.", lostLogTail, job},
	{"lifecycle-cluster-left-running", warn, "The job's cluster keeps running after the job ends.", clusterLeftRunning, job},
	{"cron-schedule", deny, "The schedule or the time zone does not parse.", cronSchedule, job},

	{"submitter-no-image", deny, "A submitter template does not inherit the head's image.", submitterImage, job},
	{"submitter-no-restart-policy", deny, "A submitter template needs a restartPolicy.", submitterRestartPolicy, job},
	{"submitter-no-pull-secret", warn, "The submitter has the head's image without its pull secrets.", submitterPullSecret, job},
	{"submitter-command", warn, "The submitter's command, args or image keep the job from being submitted as it is written.", submitterCommand, job},

	{"entrypoint-missing", deny, "A job needs an entrypoint, except in InteractiveMode or with a submitter command of its own.", missingEntrypoint, submitted},
	{"entrypoint-syntax", deny, "The shell that gets the entrypoint cannot run it.", entrypointSyntax, submitted},
	{"entrypoint-shell-operator", warn, "&&, ;, pipes, redirections and line breaks act in the submitter pod.", entrypointOperator, shellJob},
	{"entrypoint-expansion", warn, "Variables and commands are expanded in the submitter pod.", entrypointExpansion, shellJob},
	{"entrypoint-requoting", warn, "The Ray CLI does not keep an argument's quotes.", entrypointRequoting, shellJob},
	{"entrypoint-repeats-working-dir", warn, "The entrypoint's script path starts with the working_dir that it runs in.", entrypointWorkingDir, submitted},
	{"entrypoint-resources", deny, "The entrypoint's CPUs, GPUs or custom resources are malformed.", entrypointResources, submitted},
	{"entrypoint-fits-no-node", deny, "No single pod has what the entrypoint asks for.", entrypointFit, submitted},

	{"runtimeenv-syntax", deny, "runtimeEnvYAML must be a YAML mapping.", runtimeEnvSyntax, job},
	{"runtimeenv-env-var-type", deny, "env_vars must be a mapping of strings, in a job's runtime env as in Serve's.", eachEnv(envVarTypes), always},
	{"runtimeenv-type", deny, "A key of a runtime env has the wrong type, or is one that Ray refuses.", eachEnv(runtimeEnvTypes), always},
	{"runtimeenv-conflict", deny, "pip, uv and conda exclude each other, and an image excludes nearly everything.", eachEnv(runtimeEnvConflict), always},
	{"runtimeenv-uri", deny, "A remote working_dir or module needs a scheme and an archive type that Ray supports.", eachEnv(packageURI), always},
	{"runtimeenv-local-path", deny, "HTTPMode and Serve take no local working_dir or py_modules.", eachEnv(localPackage), always},
	{"runtimeenv-submitter-path", warn, "A local path is read in a submitter with a stock image and no such mount.", eachEnv(submitterPath), always},
	{"runtimeenv-ray-version", warn, "The runtime env installs another Ray version than the cluster's.", eachEnv(runtimeEnvRay), always},
	{"runtimeenv-expansion", warn, "The submitter's shell expands $ and backticks in the runtime env.", runtimeEnvExpansion, shellJob},
	{"runtimeenv-ignored-key", warn, "A key of a runtime env is unknown or repeated.", runtimeEnvIgnoredKeys, always},

	{"serve-syntax", deny, "serveConfigV2 must be a YAML mapping with applications.", serveSyntax, service},
	{"serve-value", deny, "A value in serveConfigV2 is one that Serve refuses.", serveValues, service},
	{"serve-duplicate", deny, "Two applications have one name or one route prefix. Defaults count.", serveDuplicates, service},
	{"serve-import-path", deny, "Each application needs an import_path of the form module:app.", serveImportPath, service},
	{"serve-route-prefix", deny, "A route prefix starts with a slash, and has no final slash and no braces.", serveRoutePrefix, service},
	{"serve-replicas", deny, "A deployment's replica counts contradict each other.", serveReplicas, service},
	{"serve-placement", deny, "A deployment's placement group or custom resources are refused by Serve. The replica must fit into the first bundle.", servePlacement, service},
	{"serve-ignored-key", warn, "A key in serveConfigV2 is unknown, outdated or repeated.", serveIgnoredKeys, service},
	{"serve-proxy-unready", warn, "KubeRay expects a Serve proxy on pods that run none.", serveProxy, service},
	{"serve-port-mismatch", warn, "Serve's proxy does not listen where KubeRay probes and sends traffic.", servePortMismatch, service},
	{"serve-replica-fits-no-node", warn, "No single pod has what one replica asks for.", serveReplicaFit, service},
	{"serve-exceeds-cluster", warn, "All replicas together ask for more than the cluster can have.", serveCapacity, service},

	{"kueue-too-many-podsets", deny, "The head, each worker group and a K8sJobMode submitter are a pod set each, and a Workload holds only so many.", tooManyPodSets, queued},
	{"kueue-autoscaling-not-elastic", deny, "Only an elastic object may autoscale under a queue.", autoscalingNotElastic, queued},
	{"kueue-group-name", deny, "A group's name must be free, and valid, as a pod set's name.", podSetNames, queued},
	{"kueue-job-keeps-cluster", deny, "A queued job must shut its cluster down.", jobKeepsCluster, queued},
	{"kueue-selector-with-cluster", deny, "A queued job has clusterSelector beside a cluster spec.", selectorBesideCluster, job},
	{"kueue-selector-unmanaged", warn, "Kueue suspends a labelled job with clusterSelector, which it does not manage and KubeRay cannot suspend.", selectorSuspendedByKueue, job},
	{"kueue-label-invalid", deny, "The queue name, or Kueue's max-exec-time-seconds label, is malformed.", queueLabels, always},
	{"kueue-label-misplaced", warn, "The queue name is in an annotation, on a pod template, or on a RayCronJob outside its job template.", misplacedQueueLabel, cluster},
	{"kueue-queue-required", deny, "The policy sets whenNoQueue: deny, and the object has no queue.", queueRequired, cluster},
	{"kueue-fallback-queue", warn, "The object got the policy's fallback queue.", fallbackQueue, queued},
	{"kueue-absent", warn, "The object is suspended in a cluster without Kueue. Only the webhook can know that.", suspendedWithoutKueue, cluster},
	{"kueue-service-suspend", warn, "A queued RayService sets spec.suspend.", serviceSuspend, queued},
	{"kueue-queue-missing", warn, "The LocalQueue, or its ClusterQueue, does not exist.", queueMissing, queued},
	{"kueue-queue-stopped", warn, "The LocalQueue, or its ClusterQueue, is stopped.", queueStopped, queued},
	{"kueue-flavor-missing", warn, "A flavor of the ClusterQueue does not exist.", flavorMissing, inClusterQueue},
	{"kueue-namespace-not-selected", warn, "The ClusterQueue does not select the object's namespace.", namespaceNotSelected, inClusterQueue},
	{"kueue-resource-not-covered", warn, "A pod requests a resource that the ClusterQueue does not cover.", resourceNotCovered, inClusterQueue},
	{"kueue-over-quota", warn, "The object needs more than its queue could ever give, borrowing included.", overQuota, inClusterQueue},
	{"kueue-workers-outside-quota", warn, "replicas is below minReplicas, and Kueue counts only replicas.", workersOutsideQuota, (*check).queuesInView},
	{"kueue-no-requests", warn, "A group has neither requests nor limits.", noRequests, (*check).queuesInView},

	{"ippr-json", deny, "The ray.io/ippr annotation must be JSON.", resizeJSON, resized},
	{"ippr-schema", deny, "Each group needs max-cpu, max-memory and resize-timeout, rightly typed.", resizeSchema, resized},
	{"ippr-quantity", deny, "A maximum is not a quantity.", resizeQuantity, resized},
	{"ippr-start-params", deny, "A resized group must not set num-cpus or memory in rayStartParams.", eachResized(resizeStartParams), resized},
	{"ippr-no-request", deny, "A resized group needs CPU and memory requests.", eachResized(resizeRequests), resized},
	{"ippr-resize-policy", deny, "A resized group's CPU and memory resizePolicy must be NotRequired.", eachResized(resizePolicy), resized},
	{"ippr-below-baseline", deny, "A maximum is below the Ray container's limit, or without one, its request.", eachResized(resizeBelowBaseline), resized},
	{"ippr-timeout", warn, "resize-timeout is not positive.", eachResized(resizeTimeout), resized},
	{"ippr-unknown-group", warn, "The annotation lists a group that the cluster lacks. The head is headgroup.", resizeUnknownGroup, resized},
	{"ippr-unknown-key", warn, "The annotation has a key that Ray passes over.", resizeUnknownKey, resized},
	{"ippr-autoscaler-off", warn, "Resizing needs autoscaler v2.", resizeAutoscaler, resized},
	{"ippr-ray-version", warn, "Resizing needs Ray 2.56.", resizeVersion, resized},
	{"ippr-under-queue", warn, "Kueue reserves quota for the baseline only.", resizeUnderQueue, resized},

	{"limit-workers", deny, "The cluster can have more worker pods than limits.maxWorkers.", maxWorkers, cluster},
	{"limit-worker-groups", deny, "The cluster has more groups than limits.maxWorkerGroups.", maxWorkerGroups, cluster},
	{"limit-resources", deny, "The cluster at its largest is above limits.maxResources.", maxResources, always},
	{"limit-deadline", deny, "The job has no deadline, or one above limits.maxActiveDeadlineSeconds.", maxDeadline, job},
	{"limit-required-label", deny, "A label from limits.requiredLabels is missing.", requiredLabels, always},

	{"kuberay-feature-gate", deny, "The object uses a feature whose gate the policy's kuberay.featureGates turns off.", featureGates, always},
	{"kuberay-cluster-only-option", deny, "Some cluster options work only on a RayCluster of its own.", clusterOnlyOptions, clusterSpec},
	{"kuberay-cluster-option", deny, "KubeRay's validation refuses networkPolicy, tlsOptions or historyServerOptions.", clusterOptions, clusterSpec},
	{"kuberay-service-option", deny, "KubeRay's validation refuses a RayService's upgrade, timeout or head Service settings.", serviceOptions, service},
	// The backstop comes last, since it asks what the others found.
	{"kuberay-validation", deny, "KubeRay's own validation refuses the object, for a reason that no other rule covers.", backstop, always},
}

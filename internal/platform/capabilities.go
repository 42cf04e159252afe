package platform

import "strings"

// Capability is a behaviour that came with some release. Rules and mutations ask for it by name, and never compare versions.
type Capability struct {
	Product Product
	// From holds the first release that has it in each release line. All that come after the last have it too.
	From []Release
	// Rules holds the ids of the rules that depend on it.
	Rules []string
	// Description completes "From KubeRay 1.4 on, …".
	Description string
}

// Capabilities lists them all, in the order below.
var Capabilities []*Capability

func since(product Product, releases, rules, description string) *Capability {
	c := &Capability{Product: product, Rules: strings.Fields(rules), Description: description}
	for text := range strings.FieldsSeq(releases) {
		r, _ := ParseRelease(text)
		c.From = append(c.From, r)
	}
	Capabilities = append(Capabilities, c)
	return c
}

// KubeRay's capabilities.
var (
	HeadlessHeadService = since(KubeRay, "1.2", "ports-no-gcs",
		"the head Service is headless by default")
	UserMode = since(KubeRay, "1.2.2", "job-mode-unknown",
		"there is a submission mode for jobs that the user submits, at first named UserMode")
	SubmitterShell = since(KubeRay, "1.3", "entrypoint-syntax job-id-invalid entrypoint-shell-operator entrypoint-expansion runtimeenv-expansion job-metadata-expansion image-program-missing",
		"the submitter runs its command through bash")
	InteractiveMode = since(KubeRay, "1.3", "job-mode-unknown",
		"UserMode is named InteractiveMode")
	RedisSettingsChecked = since(KubeRay, "1.3", "gcsft-redis-without-options gcsft-conflict",
		"Redis settings outside gcsFaultToleranceOptions are refused")
	HeadServiceNameChecked = since(KubeRay, "1.3", "kuberay-service-option",
		"a name for a RayService's head Service is refused")
	ServiceUpgradeTypeChecked = since(KubeRay, "1.3", "kuberay-validation",
		"a RayService's upgradeStrategy.type is checked")
	NamesChecked = since(KubeRay, "1.4", "name-too-long name-invalid",
		"names are checked, and no longer cut or changed to fit")
	TTLChecked = since(KubeRay, "1.4", "job-ttl-without-shutdown job-number-out-of-range",
		"a negative TTL, and a TTL on a job that keeps its cluster, are refused")
	InteractiveRetriesChecked = since(KubeRay, "1.4", "job-mode-conflict",
		"backoffLimit is refused in InteractiveMode")
	SidecarMode = since(KubeRay, "1.5", "job-mode-unknown",
		"SidecarMode exists")
	GroupLabels = since(KubeRay, "1.5", "group-labels-invalid",
		"groups have a labels field, and labels in rayStartParams are refused")
	AutoscalerV2VariableChecked = since(KubeRay, "1.5", "autoscaler-conflict",
		"RAY_enable_autoscaler_v2 is refused where autoscaling is off")
	CommandAlwaysBuilt = since(KubeRay, "1.5", "job-metadata-version",
		"the submit command is built even for a submitter that has its own")
	MetadataWithSelector = since(KubeRay, "1.5", "job-metadata-selector",
		"job metadata beside clusterSelector no longer crashes the operator")
	InitializingTimeout = since(KubeRay, "1.5", "kuberay-service-option",
		"a RayService's initializing timeout is read")
	ReplicaBoundsChecked = since(KubeRay, "1.6", "replicas-bounds",
		"minReplicas and maxReplicas are checked")
	SelectorRetriesChecked = since(KubeRay, "1.6", "job-mode-conflict",
		"backoffLimit is refused beside clusterSelector")
	IdleTimeoutsChecked = since(KubeRay, "1.6", "autoscaler-v2-required autoscaler-timeout-negative",
		"idle timeouts are checked, and a group's own needs autoscaler v2")
	ServePortsMerged = since(KubeRay, "1.6", "service-port-invalid ports-duplicate ports-no-serve ports-serve-unreachable probe-without-proxy",
		"the ports of serveService are used, and so are the head's ports named serve-*")
	HTTPProbes = since(KubeRay, "1.6", "container-probe-needs-wget image-program-missing version-rayversion-mismatch version-rayversion-stale",
		"probes use HTTP instead of wget if rayVersion is 2.53 or later")
	ServiceSuspendPassedOn = since(KubeRay, "1.6.1", "kueue-service-never-resumed kueue-queue-required",
		"a change of rayClusterConfig.suspend reaches a RayService's cluster")
	PlasmaDirectoryRespected = since(KubeRay, "1.6.2", "volume-shared-memory",
		"nothing is mounted at /dev/shm where plasma-directory is set")
	CronJobNameChecked = since(KubeRay, "1.7", "name-too-long",
		"a RayCronJob's name is checked")
	AutoscalerCommandVariableChecked = since(KubeRay, "1.7", "autoscaler-conflict",
		"KUBERAY_GEN_AUTOSCALER_START_CMD is refused in the autoscaler's env")
	UpgradeStepChecked = since(KubeRay, "1.7", "kuberay-service-option",
		"stepSizePercent above maxSurgePercent is refused")
	MetadataAlwaysPassed = since(KubeRay, "1.7", "job-metadata-version job-metadata-selector",
		"job metadata is passed on without rayVersion and beside clusterSelector")
	LogMonitorTakesBoolean = since(KubeRay, "1.7", "startparams-value",
		"include-log-monitor is passed with its value")
	ServiceClusterKeepsSuspend = since(KubeRay, "1.7", "kueue-service-never-resumed kueue-queue-required",
		"a RayService's cluster keeps the suspend that it was created with, so Kueue cannot resume it")
	FlexibleRestartPolicy = since(KubeRay, "1.8", "version-feature-too-new",
		"autoscaler v2 allows any restartPolicy from Ray 2.56 on")
	CronJobTemplateMetadata = since(KubeRay, "1.8", "kueue-label-misplaced",
		"a RayCronJob's jobs get the labels and annotations of its template")
	LinkedValidation = since(KubeRay, "1.8", "kuberay-validation",
		"the validation that raygate links is the one that the operator runs")
)

// Kueue's capabilities.
var (
	EmptyLabelDefaulted = since(Kueue, "0.12", "kueue-label-invalid",
		"the LocalQueue named default replaces an empty queue label")
	SelectorJobAccepted = since(Kueue, "0.13.7 0.14.2 0.15", "kueue-selector-unmanaged",
		"a labelled job with only clusterSelector passes validation")
	ElasticRayCluster = since(Kueue, "0.14", "kueue-autoscaling-not-elastic",
		"an elastic RayCluster may autoscale")
	TopologyByDefault = since(Kueue, "0.14", "kueue-topology-invalid kueue-topology-unsupported",
		"topology-aware scheduling is on by default")
	ElasticRayJob = since(Kueue, "0.14.7 0.15.2 0.16", "kueue-autoscaling-not-elastic",
		"an elastic RayJob may autoscale")
	SelectorAlwaysRespected = since(Kueue, "0.15", "kueue-unmanaged",
		"labelled objects outside managedJobsNamespaceSelector are not managed")
	TopologyGroupsChecked = since(Kueue, "0.15", "kueue-topology-invalid",
		"groups of pod sets are checked")
	RayServiceIntegration = since(Kueue, "0.17", "kueue-unmanaged",
		"RayServices can be queued")
	RedisCleanupCounted = since(Kueue, "0.17.6 0.18.2 0.19", "kueue-over-quota",
		"the head's quota covers the Redis clean-up Job")
	SidecarSubmitterCounted = since(Kueue, "0.17.7 0.18.3 0.19", "kueue-over-quota",
		"quota counts a SidecarMode submitter")
	TenPodSets = since(Kueue, "0.18", "kueue-too-many-podsets",
		"a Workload takes 10 pod sets instead of 8")
	ElasticByDefault = since(Kueue, "0.18", "kueue-autoscaling-not-elastic",
		"the feature gate for elastic jobs is on by default")
	ElasticMultiKueueRefused = since(Kueue, "0.18.5 0.19.1", "kueue-autoscaling-not-elastic",
		"an elastic RayCluster that autoscales is refused under MultiKueue")
	EighteenPodSets = since(Kueue, "0.19", "kueue-too-many-podsets",
		"a Workload takes 18 pod sets")
	TopologyLayersByDefault = since(Kueue, "0.19", "kueue-topology-invalid",
		"slices may have several layers by default")
	AutoscalerCounted = since(Kueue, "0.19", "kueue-over-quota",
		"quota counts the autoscaler's sidecar")
)

// In reports whether a release has the capability.
func (c *Capability) In(r Release) bool {
	for i, from := range c.From {
		line := r.MinorOnly().Compare(from.MinorOnly())
		if line == 0 && (from.Patch == latestPatch || r.Patch >= from.Patch) || line > 0 && i == len(c.From)-1 {
			return true
		}
	}
	return false
}

// Since names the first releases that have it, as in "0.14.7, 0.15.2 and 0.16".
func (c *Capability) Since() string {
	names := make([]string, len(c.From))
	for i, r := range c.From {
		names[i] = r.String()
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}

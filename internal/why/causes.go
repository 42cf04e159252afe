package why

// Cause is a stable id for what keeps an object from running. docs/why.md describes each.
type Cause string

// The causes in the object itself.
const (
	createDenied     Cause = "create-denied"
	invalid          Cause = "invalid"
	suspended        Cause = "suspended"
	terminating      Cause = "terminating"
	managedElsewhere Cause = "managed-elsewhere"
	notReconciled    Cause = "not-reconciled"
	notVisible       Cause = "not-visible"
	starting         Cause = "starting"
)

// The causes in Kueue.
const (
	notQueued           Cause = "not-queued"
	queueMissing        Cause = "queue-missing"
	queueStopped        Cause = "queue-stopped"
	queueInactive       Cause = "queue-inactive"
	queueNotSelecting   Cause = "queue-namespace"
	queuePending        Cause = "queue-pending"
	quotaShort          Cause = "quota-short"
	quotaNever          Cause = "quota-never"
	resourceNotCovered  Cause = "resource-not-covered"
	flavorMismatch      Cause = "flavor-mismatch"
	admissionCheck      Cause = "admission-check"
	workloadEvicted     Cause = "workload-evicted"
	workloadDeactivated Cause = "workload-deactivated"
)

// The causes in creating and placing pods.
const (
	clusterMissing Cause = "cluster-missing"
	childRefused   Cause = "child-refused"
	podRefused     Cause = "pod-refused"
	namespaceQuota Cause = "namespace-quota"
	podGated       Cause = "pod-gated"
	notScheduled   Cause = "not-scheduled"
	noNode         Cause = "no-node"
	nodesFull      Cause = "nodes-full"
	nodeComing     Cause = "node-coming"
)

// The causes in starting containers.
const (
	volume          Cause = "volume"
	imagePull       Cause = "image-pull"
	containerConfig Cause = "container-config"
	crash           Cause = "crash"
	outOfMemory     Cause = "out-of-memory"
	podFailed       Cause = "pod-failed"
	notReady        Cause = "not-ready"
)

// The causes in Ray.
const (
	awaitingSubmission   Cause = "awaiting-submission"
	dashboardUnreachable Cause = "dashboard-unreachable"
	jobPending           Cause = "job-pending"
	jobFailed            Cause = "job-failed"
	clusterLeftRunning   Cause = "cluster-left-running"
	serveFailed          Cause = "serve-failed"
	serveDeploying       Cause = "serve-deploying"
)

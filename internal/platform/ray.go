package platform

import "raygate.io/raygate/pkg/rayversion"

// The Ray releases whose source the rules were checked against. What the newest refuses, a later one may accept.
// A change that came between two of them is certain only from the later one on.
var (
	OldestCheckedRay      = rayversion.Since(39)
	AfterOldestCheckedRay = rayversion.Since(40)
	MiddleCheckedRay      = rayversion.Since(52)
	NewestCheckedRay      = rayversion.Since(54)
)

// Ray's capabilities, each as the first release that has it or may have it.
var (
	RayTwo                     = rayversion.Since(0)
	RayJobMetadata             = rayversion.Since(6)
	RayMultiApplicationOnly    = rayversion.Since(8)
	RayMLImagesRetired         = rayversion.Since(31)
	RayAutoscalerReadsRequests = rayversion.Since(40)
	RayAzureURIs               = rayversion.Since(40)
	RayServeLLM                = rayversion.Since(43)
	RayStartParamsOptional     = rayversion.Since(45)
	RayLabelsFile              = rayversion.Since(45)
	RayFullJobLog              = rayversion.Since(46)
	RayAutoscalerV2ByDefault   = rayversion.Since(48)
	RayTokenAuth               = rayversion.Since(52)
	RayUnifiedHealthCheck      = rayversion.Since(53)
	RayFreeAgentPort           = rayversion.Since(53)
	RayNoRedirectOutputWorks   = rayversion.Since(53)
	RayLLMParallelPrefill      = rayversion.Since(53)
	RayLLMIngressAutoscales    = rayversion.Since(53)
	RayLLMOnCPUs               = rayversion.Since(54)
	RayKubernetesTokenAuth     = rayversion.Since(55)
	RayInPlaceResize           = rayversion.Since(56)
	RayGroupPriority           = rayversion.Since(56)
	RayFlexibleRestartPolicy   = rayversion.Since(56)
	RayIdleTermination         = rayversion.Since(60)
)

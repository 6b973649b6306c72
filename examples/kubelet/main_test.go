package main

func Example() {
	main()
	// Output:
	// declares: [ExtendWebSocketsToKubelet InPlacePodVerticalScalingInitContainers RestartAllContainersOnContainerExits]
	// admitted: web
	// rejected: agent: PodFeatureUnsupported: this node does not declare the features that the pod needs: UserNamespacesHostNetworkSupport (spec.hostUsers)
	// event: Warning FailedNodeDeclaredFeaturesCheck: this node does not declare the features that the update needs: InPlacePodLevelResourcesVerticalScaling (spec.resources)
	// status changed: true
	// admitted: agent
}

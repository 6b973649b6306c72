package main

func Example() {
	main()
	// Output:
	// legacy: a new node does not help: NodeDeclaredFeatures (spec.containers[0].restartPolicyRules[0].action): the pod needs the feature RestartAllContainersOnContainerExits, which the node does not declare; turn on feature gates NodeDeclaredFeatures, RestartAllContainersOnContainerExits (on by default from 1.36)
	// typo: kubelet 1.37 would not start: evictionHard[memory.available]: is invalid: "100MB" is not a quantity such as 500m, 2 or 512Mi; write a number with a unit such as Mi, Gi or m
	// small: a new node does not help: NodeResourcesFit (spec.containers[0].resources.requests[cpu]): the pod needs 2 CPU; 1.5 of 2 are free; lower the request, move other pods away, or add a node
	// general: scale up by 2
}

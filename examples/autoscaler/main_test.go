package main

func Example() {
	main()
	// Output:
	// trainer needs [RestartAllContainersOnContainerExits]
	//   legacy    no: RestartAllContainersOnContainerExits: turn on feature gates NodeDeclaredFeatures, RestartAllContainersOnContainerExits (on by default from 1.36)
	//   typo      unusable: kubelet 1.37 would not start: evictionHard[memory.available]: "100MB" is not a quantity such as 500m, 2 or 512Mi
	//   general   fits
	//   hardened  fits
	//   => scale up general
	// vault needs [VolumeBindMountOptions]
	//   legacy    no: VolumeBindMountOptions: upgrade the kubelet from 1.35 to 1.37 or later; turn on feature gate VolumeBindMountOptions; check that the container runtime supports MountOptions
	//   typo      unusable: kubelet 1.37 would not start: evictionHard[memory.available]: "100MB" is not a quantity such as 500m, 2 or 512Mi
	//   general   no: VolumeBindMountOptions: turn on feature gate VolumeBindMountOptions; check that the container runtime supports MountOptions
	//   hardened  depends on its runtime: VolumeBindMountOptions: check that the container runtime supports MountOptions
	//   => no group is sure to fit
}

package kubeletconfig_test

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/kubeletconfig"
	"github.com/nodefit/nodefit/release"
)

func ExampleConfig_Validate() {
	config, err := kubeletconfig.Parse([]byte(`
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
maxPod: 200
featureGates: {SidecarContainers: true}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range config.Validate(release.MustParse("1.37")) {
		fmt.Println(finding.Severity, finding)
	}
	// Output:
	// error featureGates[SidecarContainers]: feature gate SidecarContainers was removed in 1.37; remove it
	// warning maxPod: is not a field in 1.37, so the kubelet ignores it; did you mean maxPods?
}

func ExampleConfig_NodeConfiguration() {
	config, err := kubeletconfig.FromStruct(kubeletconfig.Settings{FeatureGates: map[string]bool{"NodeDeclaredFeatures": true}})
	if err != nil {
		log.Fatal(err)
	}
	predicted, err := config.NodeConfiguration(release.MustParse("v1.35.4-eks-3abbec1"))
	if err != nil {
		log.Fatal(err) // this kubelet would not start
	}
	var template corev1.Node
	if err := framework.Default().FillNode(&template, predicted); err != nil {
		log.Fatal(err)
	}
	fmt.Println(template.Status.DeclaredFeatures)
	// Output: [GuaranteedQoSPodCPUResize]
}

func ExampleConfig_WithFlags() {
	config, err := kubeletconfig.FromStruct(kubeletconfig.Settings{MaxPods: 110})
	if err == nil {
		config, err = config.WithFlags("--cloud-config=/etc/cloud.conf", "--max-pods=-1")
	}
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range config.Validate(release.MustParse("1.35")) {
		fmt.Printf("%s [%s] %s\n", finding.Severity, finding.Rule, finding)
	}
	// Output:
	// error [UnknownFlags] --cloud-config: was removed in 1.34; remove it, and give the file to the cloud controller manager
	// error [Ranges] maxPods (--max-pods): is -1; use 0 or more
	// warning [DeprecatedFlags] --max-pods: is deprecated; set maxPods in the config file instead
}

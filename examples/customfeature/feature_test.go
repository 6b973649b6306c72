package customfeature

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nodefit/nodefit/framework"
	"github.com/nodefit/nodefit/framework/frameworktest"
	"github.com/nodefit/nodefit/inference"
)

func TestSandbox(t *testing.T) {
	fw := framework.Default()
	require.NoError(t, fw.Register(Sandbox()))
	pod, err := inference.FromJSON([]byte(`{"spec": {"runtimeClassName": "sandbox"}}`))
	require.NoError(t, err)

	frameworktest.CheckDescriptor(t, Sandbox(), pod)
	frameworktest.AssertLacks(t, fw, "1.37", pod, frameworktest.Node(t, "1.37"), "Acme/sandbox")
	frameworktest.AssertFits(t, fw, "1.37", pod, frameworktest.Node(t, "1.37",
		frameworktest.WithFramework(fw), frameworktest.WithGates(map[string]bool{"AcmeSandbox": true})))
}

func ExampleSandbox() {
	fmt.Println(framework.Default().Register(Sandbox()))
	// Output: <nil>
}

package sysctl_test

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/sysctl"
	"github.com/nodefit/nodefit/release"
)

func Example() {
	v := release.MustParse("1.37")
	fmt.Println(sysctl.Safe(sysctl.Dotted("net/ipv4/tcp_rmem"), v))
	fmt.Println(sysctl.Allowed("kernel.msgmax", []string{"kernel.msg*"}, v))
	fmt.Println(sysctl.CouldBeAllowed("vm.swappiness", v))
	// Output:
	// 4.15 true
	// IPC
	// false
}

package features

import (
	"github.com/nodefit/nodefit/inference"
	"github.com/nodefit/nodefit/internal/releases"
)

func draNodeAllocatable() Descriptor {
	return Descriptor{
		Name:       DRANodeAllocatableResources,
		Doc:        "Accounts for CPU and memory that come with a DRA claim.",
		Since:      releases.V137,
		MaxVersion: releases.V137,
		Gates:      []string{DRANodeAllocatableResources},
	}
}

func draExtraNodeAllocatable() Descriptor {
	return Descriptor{
		Name:       DRAExtraNodeAllocatableResources,
		Doc:        "Honours the extra CPU and memory that a pod's status lists for its DRA claims.",
		Since:      releases.V138,
		Gates:      []string{DRANodeAllocatableResources},
		Scheduling: inference.StatusField("extraNodeAllocatableResources"),
	}
}

func draOptionalOperations() Descriptor {
	return Descriptor{
		Name:  DRAOptionalNodeOperations,
		Doc:   "Skips the node-side steps for DRA devices that need none.",
		Since: releases.V137,
		Gates: []string{DRAOptionalNodeOperations},
	}
}

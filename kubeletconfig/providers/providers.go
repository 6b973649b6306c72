// Package providers finds a kubelet's settings in the files of cluster installers.
//
// [Find] returns a [Pool] for each group of nodes that a file describes, and
// [Pool.Config] makes a configuration of it for [kubeletconfig.Config.Validate].
//
// Such a file is only a part of the settings, since the installer has a base of its
// own. Unless the caller gives that base, a finding that depends on a value which the
// file does not set is a warning. Settings that are there and cannot be read, such
// as a shell script or an unexpanded variable, are named in warnings too.
package providers

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
	"github.com/nodefit/nodefit/kubeletconfig"
)

// MaxSize is the most bytes that [Find] reads. One pool's settings may take [kubeletconfig.MaxSize] of them.
const MaxSize = 8 << 20

// maxParts bounds the pools and their overlays together, since pools can share what the file has once.
const maxParts = 10_000

var (
	// ErrNoSettings is for a file in none of the formats.
	ErrNoSettings = errors.New("it holds no kubelet settings in a known format")
	// ErrUnreadable is for a file whose kubelet settings are all of a sort that cannot be read.
	ErrUnreadable = errors.New("its kubelet settings cannot be read")

	errTooManyParts = errors.New("it has more than 10,000 pools and groups of settings")
)

const useConfigz = "give the settings of a running node instead: kubectl get --raw /api/v1/nodes/NODE/proxy/configz"

// Pool is the settings that a file gives to one group of nodes. To compare
// or to store one, use the effective settings of its [Pool.Config], or keep the file.
type Pool struct {
	// Format names the installer or the sort of file, such as "kubeadm" or "systemd".
	Format string
	// Name tells the file's pools apart. It may be empty.
	Name string
	// Overlays are in the order in which they apply, each named by its place in the file.
	Overlays []kubeletconfig.Overlay

	// whole is set if the file leaves nothing to an installer.
	whole *kubeletconfig.Config
	// opaque is true if all that is known of the pool is that it has settings.
	opaque bool
}

// Config puts the pool's settings over a base, such as a node's /configz as
// [kubeletconfig.Parse] reads it. With a nil base the result is partial, as
// [kubeletconfig.FromOverlays] describes, unless the file was all of a kubelet's settings.
// A KubeletConfiguration is all of them, and takes no base.
func (p Pool) Config(base *kubeletconfig.Config) (*kubeletconfig.Config, error) {
	if p.whole != nil && (base == nil || len(p.Overlays) == 0) {
		base = p.whole
	}
	return kubeletconfig.FromOverlays(base, p.Overlays...)
}

// Find returns the pools of a file, in the file's order. It tells the format from the content:
// a KubeletConfiguration, kubeadm, kind, Cluster API, nodeadm (also in MIME user data), Karpenter,
// eksctl, Talos, k3s, RKE2, OpenShift, a systemd unit, an environment file, or a command line.
// Documents that hold no kubelet settings are passed over.
//
// It fails with [ErrUnreadable] for kOps, GKE, AKS, Bottlerocket, kubespray and shell
// scripts, with [ErrNoSettings] for other files, and on bad syntax.
func Find(data []byte) ([]Pool, error) {
	if len(data) > MaxSize {
		return nil, errors.New("it is larger than 8 MiB")
	}
	data, err := decode.TextBytes(data)
	if err != nil {
		return nil, err
	}
	f := &finder{size: len(data)}
	f.readFile(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	switch {
	case f.err != nil:
		return nil, f.err
	case len(f.pools) == 0:
		return nil, fmt.Errorf("%w; %s", ErrNoSettings, useConfigz)
	case !slices.ContainsFunc(f.pools, func(p *Pool) bool { return !p.opaque }):
		return nil, fmt.Errorf("%w: it has %s; %s", ErrUnreadable, f.pools[0].Overlays[0].Unread[0], useConfigz)
	}
	pools := make([]Pool, len(f.pools))
	for i, pool := range f.pools {
		pools[i] = *pool
	}
	return pools, nil
}

// finder collects a file's pools, and keeps the first error.
type finder struct {
	pools []*Pool
	// size is that of the file, and parts and wordCount are held against their limits.
	size, parts, wordCount int
	err                    error
}

func (f *finder) fail(err error) { f.err = cmp.Or(f.err, err) }

func (f *finder) countPart() {
	if f.parts++; f.parts > maxParts {
		f.fail(errTooManyParts)
	}
}

func (f *finder) newPool(format, name string) builder {
	f.countPart()
	pool := &Pool{Format: format, Name: text.Printable(name)}
	f.pools = append(f.pools, pool)
	return builder{f, pool}
}

// opaquePool stands for settings that are recognised, and cannot be read.
func (f *finder) opaquePool(format, name, what string) {
	b := f.newPool(format, name)
	b.pool.opaque = true
	b.unread("", what)
}

var (
	mimeHeader       = regexp.MustCompile(`(?i)\A\s*(?:mime-version|content-type):`)
	serviceSection   = regexp.MustCompile(`(?m)\A(?:\s*(?:[#;\[].*|\w+=(?:.*\\\n)*.*)\n)*\s*\[Service\]\s*$`)
	bottlerocketTOML = regexp.MustCompile(`(?m)^\s*\[?"?settings"?\."?kubernetes\b`)
	assignment       = regexp.MustCompile(`\A(?:\s*[#;].*\n)*\s*(?:export\s+)?\w+=`)
	kubeletCommand   = regexp.MustCompile(`\A(?:\s*#.*\n)*\s*(?:--\w|(?:[^\s:]*[ /\\])*kubelet(?:\.exe)?(?:[\s\x00\\]+-|\s*\z))`)
)

const bottlerocketSettings = "Bottlerocket's settings.kubernetes, whose names are not the kubelet's"

func (f *finder) readFile(content string) {
	switch {
	case mimeHeader.MatchString(content):
		f.newPool("user data", "").userData(node{value: content})
	case strings.HasPrefix(content, "#!"):
		f.opaquePool("shell", "", "a shell script")
	case serviceSection.MatchString(content):
		f.readUnit(content)
	case kubeletCommand.MatchString(content):
		f.readCommandLine(content)
	case assignment.MatchString(content):
		f.readEnvironmentFile(content)
	default:
		f.readManifests(content)
	}
}

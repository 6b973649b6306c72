package providers

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"regexp"
	"strings"

	"github.com/nodefit/nodefit/internal/text"
)

// maxMIMEDepth is how deep multipart messages may lie inside each other.
const maxMIMEDepth = 4

var nodeConfigKind = regexp.MustCompile(`kind"?\s*:\s*["']?NodeConfig\b`)

// userData reads what an EC2 instance is given. nodeadm merges the NodeConfigs in it, in order.
func (b builder) userData(n node) {
	content := strings.TrimSpace(n.text())
	if !mimeHeader.MatchString(content) {
		b.userDataPart(node{n.path, n.text()})
		return
	}
	body := bufio.NewReader(strings.NewReader(content + "\n"))
	header, err := textproto.NewReader(body).ReadMIMEHeader()
	if err == nil {
		err = b.mimePart(cmp.Or(n.path, "user data"), header, body, 0)
	}
	if err != nil {
		b.fail(fmt.Errorf("reading the MIME of %s: %s; check its headers, and its closing boundary", cmp.Or(n.path, "the user data"), text.Printable(err.Error())))
	}
}

func (b builder) mimePart(path string, header textproto.MIMEHeader, body io.Reader, depth int) error {
	mediaType, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")) // If a part has no known Content-Type, its format is recognised from its content.
	if !strings.HasPrefix(mediaType, "multipart/") {
		if strings.EqualFold(header.Get("Content-Transfer-Encoding"), "base64") {
			body = base64.NewDecoder(base64.StdEncoding, body)
		}
		content, err := io.ReadAll(body)
		if nodeConfigKind.Match(content) && mediaType != "application/node.eks.aws" {
			b.unread(path, "the NodeConfig in "+path+", whose Content-Type is not application/node.eks.aws,")
		} else if err == nil {
			b.userDataPart(node{path, string(content)})
		}
		return err
	}
	if depth == maxMIMEDepth {
		return errors.New("its parts are nested more than 4 deep")
	}
	parts := multipart.NewReader(body, parameters["boundary"])
	for number := 1; b.err == nil; number++ {
		part, err := parts.NextPart()
		// Like Karpenter, this takes a last boundary that lacks its closing dashes.
		if errors.Is(err, io.EOF) && number > 1 {
			break
		}
		if err == nil {
			err = b.mimePart(fmt.Sprint(path, " part ", number), part.Header, part, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b builder) userDataPart(n node) {
	switch content := strings.TrimSpace(n.text()); {
	case content == "":
	case nodeConfigKind.MatchString(content) && !strings.HasPrefix(content, "#!") && !strings.Contains(content, "<<"):
		for _, document := range b.embedded(n) {
			if isNodeConfig(document) {
				b.readPlaces(document, nodeadmPlaces)
			} else {
				b.unread(n.path, "a document in "+n.path+" that is not a NodeConfig of node.eks.aws")
			}
		}
	case bottlerocketTOML.MatchString(content):
		b.unread(n.path, bottlerocketSettings+",")
	case strings.HasPrefix(content, "#cloud-config"):
		cannotRead("the cloud-config")(b, n)
	default:
		cannotRead(aScript)(b, n)
	}
}

package fieldcheck

import (
	"cmp"
	"math"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"raygate.io/raygate/internal/check"
	"raygate.io/raygate/internal/fieldpath"
)

// Port is what must be unique among a pod's host ports or a Service's ports.
type Port struct {
	Number   int32
	protocol corev1.Protocol
	address  string
}

// NewPort takes an empty protocol to be TCP.
func NewPort(number int32, protocol corev1.Protocol, address string) Port {
	return Port{number, cmp.Or(protocol, corev1.ProtocolTCP), address}
}

func (p Port) String() string { return "port " + strconv.Itoa(int(p.Number)) }

// PortNumber checks a port's number, and says whether it is valid.
func (c Checker) PortNumber(at *fieldpath.Path, number int32) bool {
	return c.InRange(at, int64(number), "the port number", 1, math.MaxUint16)
}

// Protocol checks a port's protocol.
func (c Checker) Protocol(at *fieldpath.Path, protocol corev1.Protocol) {
	c.OneOf(at, string(protocol), "protocol", "", "TCP", "UDP", "SCTP")
}

// PortReference checks a port that is given by number or by name.
func (c Checker) PortReference(at *fieldpath.Path, port intstr.IntOrString) {
	if port.Type == intstr.Int {
		c.PortNumber(at, port.IntVal)
	} else if _, err := strconv.ParseUint(port.StrVal, 10, 16); err == nil {
		c.Invalid(at.Field(), "the port "+check.Quote(port.StrVal)+" is in quotes, which makes it an invalid name").Fix("remove the quotes")
	} else {
		c.Name(at, port.StrVal, "port name", PortName)
	}
}

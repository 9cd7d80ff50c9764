package seal

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// loopback is the index of lo in every network namespace.
const loopback = 1

// metadataAddresses are where clouds serve credentials. The rest of the
// link-local range stays reachable, because cases aim at it.
const metadataAddresses = `169.254.169.254 169.254.170.2 169.254.170.23 169.254.0.23 169.254.42.42
	100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254 fd00:ec2::23 fd20:ce::254 fd00:42::42`

func networkUnused() error {
	links, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 {
			return fmt.Errorf("interface %s is already up", link.Name)
		}
	}
	return nil
}

func makeNetwork(metadata bool) error {
	if err := netlink.LinkSetUp(&netlink.Device{LinkAttrs: netlink.LinkAttrs{Index: loopback}}); err != nil {
		return fmt.Errorf("bringing lo up: %w", err)
	}
	ipv6 := hasIPv6()
	add := func(kind int, to netip.Addr, bits int) error {
		if to.Is6() && !ipv6 {
			return nil
		}
		// The local table is read first, so a prohibition anywhere else would lose.
		route := &netlink.Route{
			Table: unix.RT_TABLE_LOCAL, Type: kind,
			Dst: &net.IPNet{IP: to.AsSlice(), Mask: net.CIDRMask(bits, to.BitLen())},
		}
		if kind == unix.RTN_LOCAL {
			route.LinkIndex, route.Scope = loopback, netlink.SCOPE_HOST
		}
		if err := netlink.RouteAdd(route); err != nil {
			return fmt.Errorf("adding a route for %s: %w", route.Dst, err)
		}
		return nil
	}
	if !metadata {
		for text := range strings.FieldsSeq(metadataAddresses) {
			address := netip.MustParseAddr(text)
			if err := add(unix.RTN_PROHIBIT, address, address.BitLen()); err != nil {
				return err
			}
		}
	}
	return errors.Join(add(unix.RTN_LOCAL, netip.IPv4Unspecified(), 0), add(unix.RTN_LOCAL, netip.IPv6Unspecified(), 0))
}

// hasIPv6 reports whether lo got an IPv6 address when it came up.
func hasIPv6() bool {
	addresses, _ := os.ReadFile("/proc/thread-self/net/if_inet6") // missing without IPv6
	return len(addresses) > 0
}

// Check returns an error unless the only interface is lo, and no route in any
// table leads anywhere else.
func Check() error {
	links, err := net.Interfaces()
	if err != nil {
		return fmt.Errorf("cannot list the interfaces: %w", err)
	}
	for _, link := range links {
		if link.Index != loopback {
			return fmt.Errorf("the network is not sealed: it has the interface %s", link.Name)
		}
	}
	routes, err := allRoutes()
	if err != nil {
		return fmt.Errorf("cannot list the routes: %w", err)
	}
	for _, route := range routes {
		if !staysInside(route) {
			return fmt.Errorf("the network is not sealed: table %d has a route to %s that does not end here", route.Table, route.Dst)
		}
	}
	// A machine with no network card has only lo too, but its services listen there.
	if !ownsEveryAddress(routes) {
		return errors.New("the network is not sealed: its loopback interface is not a seal's")
	}
	return nil
}

func allRoutes() ([]netlink.Route, error) {
	return netlink.RouteListFiltered(netlink.FAMILY_ALL, &netlink.Route{Table: unix.RT_TABLE_UNSPEC}, netlink.RT_FILTER_TABLE)
}

func staysInside(r netlink.Route) bool {
	switch r.Type {
	case unix.RTN_PROHIBIT, unix.RTN_UNREACHABLE, unix.RTN_BLACKHOLE:
		return true
	}
	return r.LinkIndex == loopback && r.Gw == nil && r.Via == nil && r.Encap == nil && len(r.MultiPath) == 0
}

func ownsEveryAddress(routes []netlink.Route) bool {
	for _, r := range routes {
		if r.Table == unix.RT_TABLE_LOCAL && r.Type == unix.RTN_LOCAL && r.Dst.String() == "0.0.0.0/0" {
			return true
		}
	}
	return false
}

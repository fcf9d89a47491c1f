package charthouse

// On Linux the library asks Go, not the C library, for addresses and for the user's home. So it finds what the rest of
// the program finds, and a static program needs none of glibc's shared libraries. host_linux.c passes the questions on.

/*
#include <netdb.h>
#include <stdlib.h>
*/
import "C"

import (
	"context"
	"errors"
	"net"
	"os/user"
	"strconv"
	"syscall"
	"unsafe"
)

// An entry of getaddrinfo's list, in one allocation with the address that it points to.
type addressEntry struct {
	info    C.struct_addrinfo
	address syscall.RawSockaddrInet6
}

//export charthouseLookUpHost
func charthouseLookUpHost(name *C.char, list **C.struct_addrinfo) C.int {
	addresses, err := net.DefaultResolver.LookupIPAddr(context.Background(), C.GoString(name))
	var failure *net.DNSError
	if errors.As(err, &failure) && failure.IsNotFound {
		return C.EAI_NONAME
	} else if err != nil {
		return C.EAI_AGAIN
	}
	for _, address := range addresses {
		*list = newAddressEntry(address)
		list = &(*list).ai_next
	}
	return 0
}

func newAddressEntry(address net.IPAddr) *C.struct_addrinfo {
	memory := C.CBytes(make([]byte, unsafe.Sizeof(addressEntry{})))
	entry := (*addressEntry)(memory)
	entry.info.ai_socktype = C.SOCK_STREAM
	entry.info.ai_addr = (*C.struct_sockaddr)(unsafe.Pointer(&entry.address))
	if short := address.IP.To4(); short != nil {
		entry.info.ai_family, entry.info.ai_addrlen = C.AF_INET, syscall.SizeofSockaddrInet4
		place := (*syscall.RawSockaddrInet4)(unsafe.Pointer(&entry.address))
		place.Family, place.Addr = syscall.AF_INET, [4]byte(short)
	} else {
		entry.info.ai_family, entry.info.ai_addrlen = C.AF_INET6, syscall.SizeofSockaddrInet6
		place := &entry.address
		place.Family, place.Addr, place.Scope_id = syscall.AF_INET6, [16]byte(address.IP), zoneIndex(address.Zone)
	}
	return &entry.info
}

func zoneIndex(zone string) uint32 {
	if index, err := strconv.ParseUint(zone, 10, 32); err == nil || zone == "" {
		return uint32(index)
	}
	if device, err := net.InterfaceByName(zone); err == nil {
		return uint32(device.Index)
	}
	return 0
}

// charthouseLookUpHome gives nil if the user has no home. The caller frees the text.
//
//export charthouseLookUpHome
func charthouseLookUpHome() *C.char {
	current, err := user.Current()
	if err != nil {
		return nil
	}
	return C.CString(current.HomeDir)
}

package vmem

import "bytes"

// A signingStatus is what macOS reports of a process's code signature.
type signingStatus uint32

// The flags are those of xnu's osfmk/kern/cs_blobs.h.
const (
	csHard        signingStatus = 0x100   // refuse an invalid page
	csKill        signingStatus = 0x200   // end the process at an invalid page
	csEnforcement signingStatus = 0x1000  // an unsigned page that is executed is invalid
	csRuntime     signingStatus = 0x10000 // the hardened runtime
)

// allowsUnsignedCode decides from a process's status and its entitlements, a property list.
// It cannot be tried instead: mprotect succeeds, and the first instruction ends the process.
//
// The kernel acts on csEnforcement alone (vm_fault_cs_check_violation), which a signature, a
// parent or the whole system may set without the hardened runtime. It then refuses the page
// under csHard or csKill, and otherwise voids the signature (cs_invalid_page). Entitlements
// count only under the hardened runtime, in a part of the system whose source is not published,
// so they never overrule flags that are fatal.
func (s signingStatus) allowsUnsignedCode(entitlements []byte) bool {
	enforced := s&csEnforcement != 0
	if enforced && s&(csHard|csKill) != 0 {
		return false
	}
	if s&csRuntime != 0 {
		return grants(entitlements, "allow-unsigned-executable-memory") ||
			grants(entitlements, "disable-executable-page-protection")
	}
	return !enforced
}

// grants reports whether a list of entitlements turns on an exception to the hardened runtime.
func grants(entitlements []byte, exception string) bool {
	_, value, _ := bytes.Cut(entitlements, []byte("<key>com.apple.security.cs."+exception+"</key>"))
	return bytes.HasPrefix(bytes.TrimSpace(value), []byte("<true"))
}

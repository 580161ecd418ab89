package vmem

import "testing"

func TestWhichSignaturesAllowUnsignedCode(t *testing.T) {
	list := func(exception, value string) string {
		return "\xfa\xde\x71\x71<plist><dict>\n\t<key>com.apple.security.cs." + exception + "</key>\n\t<" + value +
			"/>\n\t<key>another</key><true/></dict></plist>\x00\x00"
	}
	entitled := list("allow-unsigned-executable-memory", "true")
	const valid, adHoc, linkerSigned = 0x1, 0x2, 0x20000
	for _, c := range []struct {
		name         string
		status       signingStatus
		entitlements string
		want         bool
	}{
		{"unsigned", 0, "", true},
		{"signed by the linker", valid | adHoc | linkerSigned | csKill, "", true},
		{"strict, but not enforced", valid | csHard | csKill, "", true},
		{"enforced without the hardened runtime", valid | csEnforcement | csKill, "", false},
		{"enforced at the price of the signature", valid | csEnforcement, "", false},
		{"entitled without the hardened runtime", valid | csEnforcement, entitled, false},
		{"hardened", valid | csRuntime | csEnforcement | csHard | csKill, "", false},
		{"hardened and entitled", valid | csRuntime | csHard | csKill, entitled, true},
		{"entitled, and enforced mildly", valid | csRuntime | csEnforcement, entitled, true},
		{"entitled, but killed all the same", valid | csRuntime | csEnforcement | csKill, entitled, false},
		{"entitled, but refused all the same", valid | csRuntime | csEnforcement | csHard, entitled, false},
		{"without page protection", valid | csRuntime, list("disable-executable-page-protection", "true"), true},
		{"entitled to MAP_JIT only", valid | csRuntime, list("allow-jit", "true"), false},
		{"the entitlement is turned off", valid | csRuntime, list("allow-unsigned-executable-memory", "false"), false},
	} {
		got := c.status.allowsUnsignedCode([]byte(c.entitlements))
		if got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

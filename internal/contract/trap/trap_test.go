package trap

import "testing"

func TestEachCodeHasItsOwnMessage(t *testing.T) {
	seen := map[string]Code{}
	for code := range NumCodes + 2 { // Unknown ones can come from a damaged file.
		message := code.Error()
		if other, taken := seen[message]; taken || message == "" {
			t.Errorf("code %d says %q, like code %d", code, message, other)
		}
		seen[message] = code
	}
}

package script

// A Module is a module in a script. It is parsed only on demand, so that a bad
// one fails its own command and no other.
type Module struct {
	IsBinary bool // written as (module binary ...) rather than as text
	source   []byte
}

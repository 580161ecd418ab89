package wasm

// A span locates a list inside a slice that many lists share. Unlike a subslice, it holds no
// pointer and stays valid when the slice grows.
type span struct{ first, limit int32 }

// part returns the list that s locates in all.
func part[T any](all []T, s span) []T { return all[s.first:s.limit:s.limit] }

// appendList appends items to all, and returns where they are.
func appendList[T any](all *[]T, items ...T) span {
	first := len(*all)
	*all = append(*all, items...)
	return span{int32(first), int32(len(*all))}
}

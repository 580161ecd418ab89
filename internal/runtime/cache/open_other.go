//go:build !unix

package cache

// No file in a folder can make opening wait here.
const openNoFollowNoWait = 0

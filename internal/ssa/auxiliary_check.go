//go:build ssacheck

package ssa

const checksAux = true

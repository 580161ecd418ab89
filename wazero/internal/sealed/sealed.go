// Package sealed keeps other modules from implementing the API's interfaces, so that
// methods can be added to those.
package sealed

// Interface is embedded in an interface that only this module implements.
type Interface interface{ sealed() }

// Type is embedded in a type that implements such an interface.
type Type struct{}

func (Type) sealed() {}

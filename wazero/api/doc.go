// Package api holds the types that a host shares with its guests: modules, functions,
// memories, globals and the values that pass between them.
//
// Apart from [Closer], [Global], [GoFunction] and [GoModuleFunction], its interfaces are
// implemented only by this module.
package api

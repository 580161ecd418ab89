// Package engine joins the compiler to the runtime. Neither of those imports the other, so
// this is the one place that knows both: it turns the source of a module into a [Module]
// that a store can instantiate.
//
// A module's code comes from one of four places:
//
//   - compile.go: the compiler, all at once or lazily;
//   - interpreted.go: the interpreter, which translates each function on its first call;
//   - file.go: a compiled file;
//   - cache.go: the cache, which is a folder of compiled files.
//
// The root package wraps this one in the public API.
package engine

// Package experimental holds the features that wazero does not promise to keep. Most are
// turned on by a value in the context that compiles, instantiates or calls a module.
package experimental

// Package apipaths has a benchmark for each path of wazero's API. The command dropin builds
// it with each engine, after it has put the guests beside it in the binary format.
package apipaths

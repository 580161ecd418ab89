// Package repo has no code. Its tests hold the repository itself to its rules: which
// packages may import which, how statements are written, and that the docs match the code.
package repo

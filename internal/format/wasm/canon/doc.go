// Package canon gives each defined type one identity for the whole process. Two types are
// equivalent exactly when their *Type pointers are equal, whichever modules declared them. So
// linking, indirect calls and casts compare pointers, never structures.
//
// # Algorithm
//
// WebAssembly declares types in recursion groups, whose members may refer to each other and to
// the types of earlier groups. Two types are equivalent if they have the same position in groups
// of the same structure. The unit of interning is therefore the group.
//
// A new group is first built as a candidate. Its structure is encoded as a string, the key, in
// which a reference to a type is the id of that type's group and its position there. Earlier
// groups are interned already, so their ids stand for their structure. The candidate's own id is
// still zero, so references within it read the same in every module. If the registry has a live
// group with that key, the candidate is dropped; otherwise it gets a new id and is registered.
//
// # Invariants
//
//   - An interned type never changes.
//   - The registry holds groups weakly, and each type points to its group. A group stays
//     interned for as long as any of its types is reachable, and is then collected.
//   - Ids are never reused, so a key that mentions a collected group cannot match a later one.
//
// # Files
//
// type.go has defined types and valtype.go has value types, each with their subtyping.
// intern.go has the registry and the keys, and string.go formats types for messages.
package canon

package experimental

import "github.com/tetratelabs/wazero/api"

// Proposals beyond WebAssembly 2.0, to add to [api.CoreFeaturesV2].
const (
	// CoreFeaturesThreads allows shared memories and atomic instructions.
	CoreFeaturesThreads = api.CoreFeatureSIMD << (iota + 1)
	// CoreFeaturesTailCall allows return_call and return_call_indirect.
	CoreFeaturesTailCall
	// CoreFeaturesExtendedConst allows integer add, sub and mul, and the module's own
	// earlier globals, in constant expressions.
	CoreFeaturesExtendedConst
	// CoreFeaturesExceptionHandling allows tags, throw and try_table.
	CoreFeaturesExceptionHandling
	// CoreFeaturesTypedFunctionReferences allows references to functions of one type, and call_ref.
	CoreFeaturesTypedFunctionReferences
)

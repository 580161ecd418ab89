package definition

import (
	"github.com/tamarack/tamarack/wasm"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// features pairs each feature of the API with Tamarack's. The API cannot enable any other.
var features = [...]struct {
	core    api.CoreFeatures
	feature wasm.Features
}{
	{api.CoreFeatureBulkMemoryOperations, wasm.BulkMemory},
	{api.CoreFeatureMultiValue, wasm.MultiValue},
	{api.CoreFeatureMutableGlobal, wasm.MutableGlobals},
	{api.CoreFeatureNonTrappingFloatToIntConversion, wasm.SaturatingTrunc},
	{api.CoreFeatureReferenceTypes, wasm.ReferenceTypes},
	{api.CoreFeatureSignExtensionOps, wasm.SignExtension},
	{api.CoreFeatureSIMD, wasm.SIMD},
	{experimental.CoreFeaturesThreads, wasm.Threads},
	{experimental.CoreFeaturesTailCall, wasm.TailCalls},
	{experimental.CoreFeaturesExtendedConst, wasm.ExtendedConst},
	{experimental.CoreFeaturesExceptionHandling, wasm.Exceptions},
	{experimental.CoreFeaturesTypedFunctionReferences, wasm.FunctionReferences},
}

// Features returns the set that allows what enabled does. It is never empty, which would allow everything.
func Features(enabled api.CoreFeatures) wasm.Features {
	set := wasm.Core
	for _, pair := range features {
		if enabled.IsEnabled(pair.core) {
			set |= pair.feature
		}
	}
	return set
}

// CoreFeatures returns those features of a set that the API has.
func CoreFeatures(set wasm.Features) (enabled api.CoreFeatures) {
	for _, pair := range features {
		if set.Has(pair.feature) {
			enabled |= pair.core
		}
	}
	return enabled
}

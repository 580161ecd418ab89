package api

import (
	"fmt"
	"strings"
)

// CoreFeatures is a set of WebAssembly proposals, one bit each. Package experimental has more.
type CoreFeatures uint64

const (
	// CoreFeatureBulkMemoryOperations allows passive segments, and the instructions that copy,
	// fill and initialize ranges. It goes together with [CoreFeatureReferenceTypes].
	CoreFeatureBulkMemoryOperations CoreFeatures = 1 << iota
	// CoreFeatureMultiValue allows several results, and blocks with parameters.
	CoreFeatureMultiValue
	// CoreFeatureMutableGlobal allows globals that can change.
	CoreFeatureMutableGlobal
	// CoreFeatureNonTrappingFloatToIntConversion allows the trunc_sat instructions.
	CoreFeatureNonTrappingFloatToIntConversion
	// CoreFeatureReferenceTypes allows funcref and externref values, several tables, and the
	// instructions on those. It goes together with [CoreFeatureBulkMemoryOperations].
	CoreFeatureReferenceTypes
	// CoreFeatureSignExtensionOps allows extend8_s, extend16_s and extend32_s.
	CoreFeatureSignExtensionOps
	// CoreFeatureSIMD allows v128 and its instructions.
	CoreFeatureSIMD
)

const (
	// CoreFeaturesV1 is WebAssembly 1.0.
	CoreFeaturesV1 = CoreFeatureMutableGlobal
	// CoreFeaturesV2 is WebAssembly 2.0: every feature of this package.
	CoreFeaturesV2 = CoreFeatureSIMD<<1 - 1
)

// featureNames has the name of each bit, from the lowest up.
var featureNames = [...]string{
	"bulk-memory-operations",
	"multi-value",
	"mutable-global",
	"nontrapping-float-to-int-conversion",
	"reference-types",
	"sign-extension-ops",
	"simd",
	// Those of package experimental:
	"threads",
	"tail-call",
	"extended-const",
	"exception-handling",
	"typed-function-references",
}

// SetEnabled returns f with the bits of feature set to val.
func (f CoreFeatures) SetEnabled(feature CoreFeatures, val bool) CoreFeatures {
	if !val {
		return f &^ feature
	}
	return f | feature
}

// IsEnabled reports whether f has feature or, if that is a set, any member of it.
func (f CoreFeatures) IsEnabled(feature CoreFeatures) bool { return f&feature != 0 }

// RequireEnabled returns an error that names feature, unless [CoreFeatures.IsEnabled] holds.
func (f CoreFeatures) RequireEnabled(feature CoreFeatures) error {
	if f.IsEnabled(feature) {
		return nil
	}
	return fmt.Errorf("feature %q is disabled", feature)
}

// String returns the names of the features in f, with "|" between them.
func (f CoreFeatures) String() string {
	var names []string
	for bit, name := range featureNames {
		if f.IsEnabled(1 << bit) {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}

package vmem

import (
	"bytes"
	"testing"
)

func TestImagesAreCopiedWhenFilesRunOut(t *testing.T) {
	const all = 1 << 40
	spareFiles().Add(-all)
	defer spareFiles().Add(all)
	if NewImage(bytes.Repeat([]byte{1}, 2*copiedImage), 2*copiedImage).file != nil {
		t.Fatal("an image has taken a descriptor")
	}
	TestRecycledMappingsShowOnlyTheImage(t)
}

// As on a kernel that lacks PAGEMAP_SCAN.
func TestResetWithoutScanning(t *testing.T) {
	defer func(real func() int) { pagemap = real }(pagemap)
	pagemap = func() int { return -1 }
	TestRecycledMappingsShowOnlyTheImage(t)
}

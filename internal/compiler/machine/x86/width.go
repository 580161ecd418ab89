package x86

import "strings"

// hasSize reports whether op exists with a Size, as far as the width of vectors goes.
func (op Op) hasSize(size uint8) bool {
	switch op {
	case Vinserti128, Vextracti128:
		return size == YMM
	case Vinserti64x4, Vextracti64x4, Vpternlogd, Vpmovm2b, Vpmovm2w, Vpmovm2d, Vpmovm2q,
		Vpmovwb, Vpmovdb, Vpmovqb, Vpmovdw, Vpmovqw, Vpmovqd:
		return size == ZMM
	case Vptest, Vpmovmskb, Vmovmskps, Vmovmskpd, Vpblendw, Vpblendd, Vblendvps, Vblendvpd, Vpblendvb:
		return size < ZMM
	case Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq:
		return true
	}
	operands := encodings[op].operands
	isPacked := strings.Contains(operands, "16") || strings.ContainsAny(operands, "HR")
	return size < YMM || isPacked
}

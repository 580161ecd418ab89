package amd64

import "github.com/tamarack/tamarack/internal/compiler/machine/x86"

// maskSpreads holds, for each comparison, the instruction that makes a lane of each bit of its mask.
var maskSpreads = [x86.NumOps]x86.Op{
	x86.Vpcmpeqb: x86.Vpmovm2b, x86.Vpcmpeqw: x86.Vpmovm2w, x86.Vpcmpeqd: x86.Vpmovm2d, x86.Vpcmpeqq: x86.Vpmovm2q,
	x86.Vpcmpgtb: x86.Vpmovm2b, x86.Vpcmpgtw: x86.Vpmovm2w, x86.Vpcmpgtd: x86.Vpmovm2d, x86.Vpcmpgtq: x86.Vpmovm2q,
	x86.Vcmpps: x86.Vpmovm2d, x86.Vcmppd: x86.Vpmovm2q,
}

// compareThroughMask emits a comparison of ZMM registers, which can only write a mask register.
func (e *emitter) compareThroughMask(enc *encoding) {
	result := enc.Reg
	enc.Reg = x86.K1
	e.emitPlain(enc)
	e.Emit(x86.Inst{Op: maskSpreads[enc.Op], Size: x86.ZMM, Reg: result, RM: x86.Direct(x86.K1)})
}

package amd64

import "github.com/tamarack/tamarack/internal/ir"

func (s *selector) vector(v ir.Value, inst *ir.Inst) { panic(inst.Op) }

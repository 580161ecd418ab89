package native

import "github.com/tamarack/tamarack/internal/backend/amd64"

// Target is what code must be compiled for in order to run here.
var Target = amd64.Target

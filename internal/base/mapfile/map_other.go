//go:build !unix

package mapfile

import (
	"errors"
	"os"
)

func mapFile(*os.File, int) (content []byte, unmap func(), err error) {
	return nil, nil, errors.ErrUnsupported
}

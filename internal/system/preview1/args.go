package preview1

import "cmp"

func (c call) argsGet(pointers, text address) error      { return c.putStrings(c.args, pointers, text) }
func (c call) argsSizesGet(count, size address) error    { return c.putSizes(c.args, count, size) }
func (c call) environGet(pointers, text address) error   { return c.putStrings(c.env, pointers, text) }
func (c call) environSizesGet(count, size address) error { return c.putSizes(c.env, count, size) }

// textSize returns the size of list as C strings.
func textSize(list []string) uint32 {
	size := len(list)
	for _, s := range list {
		size += len(s)
	}
	return uint32(size)
}

func (c call) putSizes(list []string, countAt, sizeAt address) error {
	count, countErr := c.mem.bytes(countAt, 4)
	size, sizeErr := c.mem.bytes(sizeAt, 4)
	if err := cmp.Or(countErr, sizeErr); err != nil {
		return err
	}
	le.PutUint32(count, uint32(len(list)))
	le.PutUint32(size, textSize(list))
	return nil
}

func (c call) putStrings(list []string, pointersAt, textAt address) error {
	pointers, pointersErr := c.mem.array(pointersAt, uint32(len(list)), 4)
	text, textErr := c.mem.bytes(textAt, textSize(list))
	if err := cmp.Or(pointersErr, textErr); err != nil {
		return err
	}
	used := 0
	for i, s := range list {
		le.PutUint32(pointers[4*i:], uint32(textAt)+uint32(used))
		used += copy(text[used:], s)
		text[used] = 0
		used++
	}
	return nil
}

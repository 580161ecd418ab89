package main

func Example() {
	main()
	// Output:
	// 4 a
	// 2 is
	// 2 larch
	// open /data/pine.txt: No such file or directory
	// the guest exited with status 1
}

package main

func Example() {
	main()
	// Output:
	// guest: "adding up"
	// mean(0) trapped in mean: integer divide by zero
	// guest: "adding up"
	// mean(4) asked for an unknown item
	// guest: "adding up"
	// mean(3) = 150
	// spin() ran out of time
}

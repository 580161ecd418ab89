module github.com/tetratelabs/wazero

go 1.26.0

require github.com/tamarack/tamarack v0.0.0-00010101000000-000000000000

replace github.com/tamarack/tamarack => ../

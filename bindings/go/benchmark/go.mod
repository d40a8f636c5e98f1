module benchmark

go 1.24

require (
	bloomwire v0.0.0
	github.com/bits-and-blooms/bloom/v3 v3.3.1
)

replace bloomwire => ../

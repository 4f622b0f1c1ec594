module github.com/latentgo/latent/bench

go 1.25.0

require (
	github.com/james-bowman/sparse v0.0.0-20210729090128-1e6c7dd483e9
	github.com/latentgo/latent v0.0.0
	golang.org/x/sys v0.47.0
	gonum.org/v1/gonum v0.17.0
)

require golang.org/x/text v0.41.0 // indirect

replace github.com/latentgo/latent => ../

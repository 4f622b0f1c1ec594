module github.com/latentgo/latent/bench

go 1.25.0

require github.com/latentgo/latent v0.0.0

replace github.com/latentgo/latent => ../

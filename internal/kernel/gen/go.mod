module github.com/latentgo/latent/internal/kernel/gen

go 1.25.0

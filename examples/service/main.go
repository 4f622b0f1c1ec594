// Command service fits, stores and predicts over HTTP, and shows how to embed the library where the input is a stranger's.
//
//	curl --data-binary @sleep.csv --url-query 'formula=reaction ~ days + (1 | subject)' localhost:8080/fits
//	curl --data-binary @new.csv localhost:8080/fits/ID/predictions
//
// POST /fits takes CSV, with formula= and family= in the query, and answers with the fit's ID and a summary.
// POST /fits/ID/predictions takes CSV, with an optional scale=. GET /fits/ID gives the saved fit, which lgm predict reads.
//
// Each request has limits on its size, memory and time, only a few are served at once, and a formula can read no file.
// The service has no accounts: whoever knows an ID can use that fit. So it listens on loopback unless told otherwise.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"time"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	server := newServer(limits{
		requests: runtime.GOMAXPROCS(0), predictions: 100_000, wait: 2 * time.Second, time: 20 * time.Second,
		body: 8 << 20, memory: 256 << 20, shelf: 256 << 20,
	})
	server.Addr = *address
	go func() {
		log.Println("listening on", *address)
		if err := server.ListenAndServe(); err != http.ErrServerClosed {
			log.Fatal(err)
		}
	}()
	<-ctx.Done()
	stop() // a second interrupt ends the process at once
	if err := server.Shutdown(context.Background()); err != nil {
		log.Fatal(err)
	}
}

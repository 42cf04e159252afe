// Command generate writes the rule reference to the file that it is given.
package main

import (
	"log"
	"os"

	"raygate.io/raygate/internal/catalog"
)

func main() {
	reference, err := catalog.Reference()
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(reference), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

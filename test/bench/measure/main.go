// Command measure runs a command once, and prints its seconds and its peak resident KiB.
// It is a program of its own because Linux starts a child's peak at its parent's.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
	"time"
)

func main() {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	start := time.Now()
	out, err := cmd.CombinedOutput()
	elapsed := time.Since(start)
	if err != nil {
		log.Fatalf("%s: %v\n%.2000s", cmd, err, out)
	}
	fmt.Println(elapsed.Seconds(), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}

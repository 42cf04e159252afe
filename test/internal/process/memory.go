package process

import (
	"fmt"
	"os"
	"strings"
)

// Resident returns the process's resident memory now and at its peak, in MiB. It needs Linux.
func (p *Process) Resident() (now, peak float64, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	for key, value := range map[string]*float64{"VmRSS:": &now, "VmHWM:": &peak} {
		if _, rest, _ := strings.Cut(string(status), key); err == nil {
			_, err = fmt.Sscan(rest, value)
		}
	}
	return now / 1024, peak / 1024, err
}

package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheMemoryLimitFollowsTheLiveHeap(t *testing.T) {
	const mib = 1 << 20
	p := pacing{headroom: 10 * mib, floor: 23 * mib, burst: 170 * mib}
	for live, want := range map[uint64]uint64{
		4:   23,  // A small heap keeps the process small,
		10:  30,  // and grows by half and the headroom.
		40:  115, // A large one is collected less often,
		80:  170, // as far as the burst allows,
		200: 315, // which never leaves a large cache without room.
	} {
		assert.Equal(t, want*mib, p.limit(live*mib, 5*mib), "%d MiB live", live)
	}
}

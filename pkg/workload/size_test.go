package workload

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSizeLimits(t *testing.T) {
	for _, tc := range []struct {
		open, item, shut string
		most             int
		what             string
	}{
		{`{"args":[`, `""`, `]}`, 40_000, "40000 list items"},
		{`{"containers":[`, `{}`, `]}`, 12_000, "12000 groups, containers and volumes"},
		{`{"limits":{`, `"a":"1"`, `}}`, 12_000, "12000 resource requests and limits"},
		{`{"rayStartParams":{`, `"a":"b"`, `}}`, 12_000, "12000 entries in rayStartParams"},
		{`[`, `{"image":"` + strings.Repeat("a", 1022) + `"}`, `]`, 256, "262144 bytes of image references"},
		{`{`, `"a":1`, `}`, 120_000, "120000 fields"},
	} {
		object := func(count int) []byte {
			return []byte(tc.open + strings.Repeat(tc.item+",", count-1) + tc.item + tc.shut)
		}
		require.NoError(t, checkSize(object(tc.most)), tc.what)
		require.ErrorContains(t, checkSize(object(tc.most+1)), tc.what)
	}
}

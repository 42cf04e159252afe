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
		{`{"containers":[`, `{}`, `]}`, 10_400, "10400 groups, containers and volumes"},
		{`{"limits":{`, `"a":"1"`, `}}`, 10_400, "10400 resource requests and limits"},
		{`{"rayStartParams":{`, `"a":"b"`, `}}`, 10_400, "10400 entries in rayStartParams"},
		{`[`, `{"image":"` + strings.Repeat("a", 1022) + `"}`, `]`, 256, "262144 bytes of image references"},
		{`{`, `"a":1`, `}`, 100_000, "100000 fields"},
	} {
		object := func(count int) []byte {
			return []byte(tc.open + strings.Repeat(tc.item+",", count-1) + tc.item + tc.shut)
		}
		require.NoError(t, checkSize(object(tc.most)), tc.what)
		require.ErrorContains(t, checkSize(object(tc.most+1)), tc.what)
	}
}

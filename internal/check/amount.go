package check

import (
	"math"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Amount writes a quantity for a message. Quantity.String would write 1000 GPUs as 1k, and drops the suffix of
// amounts beyond exa.
func Amount(amount resource.Quantity) string {
	if whole, ok := amount.AsInt64(); ok && amount.Format == resource.DecimalSI && whole < 100_000_000 {
		return strconv.FormatInt(whole, 10)
	} else if amount.CmpInt64(math.MaxInt64) >= 0 {
		return amount.AsDec().String()
	}
	return amount.String()
}

// Package quantity parses Kubernetes quantities in bounded time, and adds them up without overflow.
package quantity

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Kubernetes computes with every digit of a quantity such as 1e999999999, which takes minutes.
const (
	maxLength   = 40
	maxExponent = 30
)

// ErrRange refuses a quantity that is too long or has too large an exponent.
var ErrRange = errors.New("a quantity may have at most 40 characters and an exponent within ±30")

// Parse is resource.ParseQuantity, except that it returns ErrRange for a quantity that would be slow.
func Parse(text string) (resource.Quantity, error) {
	if len(text) > maxLength {
		return resource.Quantity{}, ErrRange
	}
	if i := strings.LastIndexAny(text, "eE"); i >= 0 {
		// Atoi gives 0 for the suffixes E and Ei, and the largest int on overflow.
		if exponent, _ := strconv.Atoi(text[i+1:]); exponent > maxExponent || exponent < -maxExponent {
			return resource.Quantity{}, ErrRange
		}
	}
	return resource.ParseQuantity(text)
}

// JSON is the decoding option that reads every quantity through Parse.
var JSON = json.WithUnmarshalers(Unmarshaler)

// Unmarshaler is what JSON decodes with, for a caller that has further ones.
var Unmarshaler = json.UnmarshalFromFunc(func(d *jsontext.Decoder, q *resource.Quantity) error {
	if kind := d.PeekKind(); kind == '{' || kind == '[' {
		return cmp.Or(d.SkipValue(), resource.ErrFormatWrong)
	}
	token, err := d.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	}
	*q, err = Parse(strings.TrimSpace(token.String()))
	return err
})

// Add adds each resource of list, multiplied by times, to total.
func Add(total, list corev1.ResourceList, times int64) {
	for name, amount := range list {
		amount = amount.DeepCopy()
		amount.Mul(times)
		sum := total[name].DeepCopy()
		sum.Add(amount)
		total[name] = sum
	}
}

// Max returns a new list with each resource at its largest in the lists, and never below zero.
func Max(lists ...corev1.ResourceList) corev1.ResourceList {
	largest := corev1.ResourceList{}
	for _, list := range lists {
		for name, amount := range list {
			most := largest[name]
			if amount = amount.DeepCopy(); amount.Cmp(most) >= 0 {
				most = amount
			}
			largest[name] = most
		}
	}
	return largest
}

// Exceeding returns, in order, the resources that have a limit and are above it.
func Exceeding(amounts, limits corev1.ResourceList) []corev1.ResourceName {
	var over []corev1.ResourceName
	for name, limit := range limits {
		// Comparing may write to a quantity, and limits are shared between requests.
		if amount := amounts[name]; amount.Cmp(limit.DeepCopy()) > 0 {
			over = append(over, name)
		}
	}
	slices.Sort(over)
	return over
}

// Compare orders two amounts. Unlike their own method, it never writes to them, so they may be shared between requests.
func Compare(a, b resource.Quantity) int {
	a = a.DeepCopy()
	return a.Cmp(b.DeepCopy())
}

// Text writes an amount as Kubernetes does.
func Text(amount resource.Quantity) string { return amount.String() }

// UnitSlip explains an amount of bytes so small that its unit must be wrong, and is empty for any other. Parsing has
// turned 2000m into 2, so a whole number may have either cause.
func UnitSlip(bytes resource.Quantity) string {
	const least = 1 << 19
	if bytes.Sign() <= 0 || bytes.AsApproximateFloat64() >= least {
		return ""
	}
	switch text := Text(bytes); {
	case strings.HasSuffix(text, "m"):
		return fmt.Sprintf("%s is %s bytes, since m means thousandths and not megabytes", text, strconv.FormatFloat(float64(bytes.MilliValue())/1000, 'f', -1, 64))
	case strings.HasSuffix(text, "Ki"):
		return ""
	default:
		return fmt.Sprintf("the amount is only %d bytes, since a bare number counts bytes and m means thousandths", bytes.Value())
	}
}

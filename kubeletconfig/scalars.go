package kubeletconfig

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/nodefit/nodefit/internal/decode"
	"github.com/nodefit/nodefit/internal/text"
)

// scalar checks a string, number or boolean against a kind. With loose, 110.0
// counts as a whole number.
func scalar(k kind, written any, loose bool) (checked any, isZero, ok bool) {
	switch written := written.(type) {
	case bool:
		return written, !written, k == boolKind
	case string:
		isZero, ok = stringScalar(k, written)
		return written, isZero, ok
	case json.Number:
		return numberScalar(k, written, loose)
	}
	return nil, false, false
}

func stringScalar(k kind, written string) (isZero, ok bool) {
	switch k {
	case durationKind, durationOrNanosKind:
		d, err := time.ParseDuration(written)
		return d == 0, err == nil
	case quantityKind:
		// A quantity is read from raw JSON, where only plain spaces are not escaped.
		_, err := decode.Quantity(strings.Trim(written, " "))
		return false, err == nil
	case timeKind:
		_, err := time.Parse(time.RFC3339, written)
		return false, err == nil
	default:
		return written == "", k == stringKind
	}
}

func numberScalar(k kind, written json.Number, loose bool) (checked any, isZero, ok bool) {
	whole, err := written.Int64()
	isWhole := err == nil
	fraction, err := written.Float64()
	if !isWhole && loose && err == nil && fraction == math.Trunc(fraction) && math.Abs(fraction) < math.MaxInt64 {
		whole, isWhole = int64(fraction), true
	}
	switch k {
	case floatKind:
		return written, fraction == 0, err == nil
	case quantityKind:
		_, err := decode.Quantity(written.String())
		return written, false, err == nil
	case durationOrNanosKind:
		return time.Duration(whole).String(), whole == 0, isWhole
	case int32Kind:
		ok = whole >= math.MinInt32 && whole <= math.MaxInt32
	case uint32Kind:
		ok = whole >= 0 && whole <= math.MaxUint32
	default:
		ok = k == int64Kind
	}
	return json.Number(strconv.FormatInt(whole, 10)), whole == 0, ok && isWhole
}

func describeValue(value any) string {
	switch value := value.(type) {
	case nil:
		return "empty"
	case string:
		return "the text " + text.Quote(value)
	case json.Number:
		return "the number " + label(value.String())
	case bool:
		return fmt.Sprint("the boolean ", value)
	case []any:
		return "a list"
	default:
		return "a map"
	}
}

func howToWrite(k kind, written any) string {
	switch k {
	case objectKind, mapKind:
		return "write keys and values, as in {key: value}"
	case listKind:
		return "write a list, as in [a, b]"
	case stringKind:
		if number, ok := written.(json.Number); ok {
			return "write it in quotes, as " + text.Quote(number.String())
		}
		return "write text, in quotes"
	case boolKind:
		return "write true or false, without quotes"
	case int32Kind, uint32Kind:
		return "write a whole number that fits 32 bits, without quotes"
	case int64Kind:
		return "write a whole number, without quotes"
	case floatKind:
		return "write a number such as 0.9, without quotes"
	case quantityKind:
		return "write a quantity such as 512Mi"
	case timeKind:
		return "write a time such as 2026-01-02T15:04:05Z"
	default:
		return "write a duration with its unit, such as 30s or 1h5m"
	}
}

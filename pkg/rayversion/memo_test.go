package rayversion

import "testing"

func BenchmarkParseImage(b *testing.B) {
	for name, parse := range map[string]func(string) (Image, error){"remembered": ParseImage, "anew": parseImage} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = parse("rayproject/ray:2.54.0-gpu")
			}
		})
	}
}

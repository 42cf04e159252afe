package runtimeenv

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"raygate.io/raygate/pkg/rayversion"
)

func TestExcludes(t *testing.T) {
	for ray, verdicts := range map[string]map[bool][]string{
		"2.54.1": {
			false: {"==2.54.1", "==2.54.*", "==2.*", "~=2.50", "~=2.54.0", ">2.54", ">=2", "<3", "<=2.54.1", "!=2.54", ">=2.9, <2.55", "==2.55.0rc1"},
			true:  {"==2.54", "===2.54.0", "==2.53.*", "~=2.53.0", "~=2.55", ">2.54.1", ">=3", "<2.54.1", "<=2.54", "!=2.54.*", ">=2.9,<2.10"},
		},
		"2.54": {
			false: {"==2.54.3", ">=2.54.2", "!=2.54.0", "==2.54.*", "<3"},
			true:  {"==2.53.0", ">=2.55", "!=2.54.*"},
		},
	} {
		for want, list := range verdicts {
			for _, specifiers := range list {
				assert.Equal(t, want, excludes(specifiers, rayversion.Parse(ray)), "%s on Ray %s", specifiers, ray)
			}
		}
	}
}

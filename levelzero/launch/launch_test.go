package launch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/environ"
	"github.com/gputrace/gputrace/levelzero/launch"
)

func TestPrepareKeepsWhatTheUserSet(t *testing.T) {
	const audit, preload = launch.WayVariable + "=audit", launch.WayVariable + "=preload"
	for name, c := range map[string]struct {
		dir  string
		user []string
		want map[string]string
	}{
		"an auditor": {"/a", []string{audit, "LD_AUDIT=mine.so"}, map[string]string{
			"LD_AUDIT": "mine.so:/a/libgputrace-levelzero-audit.so", "LD_PRELOAD": "",
		}},
		"a preloaded library": {"/a", []string{preload, "LD_PRELOAD=mine.so"}, map[string]string{
			"LD_PRELOAD": "mine.so:/a/libgputrace-levelzero-preload.so", "LD_AUDIT": "",
		}},
		"a library path, when ours has a space": {"/a b", []string{preload, "LD_LIBRARY_PATH=/lib"}, map[string]string{
			"LD_PRELOAD": "libgputrace-levelzero-preload.so", "LD_LIBRARY_PATH": "/lib:/a b",
		}},
		"validation": {"/a", []string{"ZE_ENABLE_VALIDATION_LAYER=1"}, map[string]string{
			"GPUTRACE_LEVELZERO_VALIDATE": "1",
		}},
		"a check without the layer": {"/a", []string{"ZE_ENABLE_PARAMETER_VALIDATION=1"}, map[string]string{
			"GPUTRACE_LEVELZERO_VALIDATE": "0",
		}},
		"another program's validation": {"/a", []string{"SKIP_VALIDATION=1"}, map[string]string{
			"GPUTRACE_LEVELZERO_VALIDATE": "",
		}},
		"nothing": {"/a", nil, map[string]string{"GPUTRACE_LEVELZERO_VALIDATE": "", "ZE_ENABLE_VALIDATION_LAYER": "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			env := environ.New(c.user)
			for range 2 { // as under an outer gputrace
				_, err := launch.Prepare(env, c.dir)
				require.NoError(t, err)
				for key, value := range c.want {
					require.Equal(t, value, env.Get(key), key)
				}
			}
		})
	}
}

func TestPrepareNamesWhatItCannotUse(t *testing.T) {
	_, err := launch.Prepare(environ.New(nil), "/a:b")
	require.ErrorContains(t, err, "colon")
	_, err = launch.Prepare(environ.New([]string{launch.WayVariable + "=magic"}), "/a")
	require.ErrorContains(t, err, `"magic", not audit or preload`)
}

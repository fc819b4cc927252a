package hsa_test

import (
	"debug/dwarf"
	"debug/elf"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/api"
	"github.com/gputrace/gputrace/hsa/description"
	"github.com/gputrace/gputrace/testing/sim"
	"github.com/gputrace/gputrace/testing/testenv"
)

// releases gives the ROCm release of each package.
var releases = map[string]string{"hsa_debian": "5.2", "hsa_conda": "6.1"}

func TestSlotsAreInTheOrderOfEachPackagesHeader(t *testing.T) {
	slot := regexp.MustCompile(`decltype\((\w+)\)\s*\*\s*\w+;`)
	for pkg, release := range releases {
		header, err := os.ReadFile(testenv.Installed(t, pkg).Prefix + "/include/hsa/hsa_api_trace.h")
		require.NoError(t, err)
		compared := 0
		for _, table := range description.API().Tables {
			body := regexp.MustCompile(`(?s)\nstruct ` + table.Name + ` \{.*?\n\};`).Find(header)
			var ours []string
			for _, s := range table.Slots {
				if s.Since <= release {
					ours = append(ours, s.Function)
				}
			}
			for i, theirs := range slot.FindAllSubmatch(body, -1) {
				require.Equal(t, string(theirs[1]), ours[i], "%s of %s", table.Name, release)
				compared++
			}
		}
		require.Equal(t, map[string]int{"5.2": 125 + 48 + 13 + 6, "6.1": 125 + 68 + 13 + 6}[release], compared)
	}
}

// declarations returns the types of the typedefs and variables in a package's headers, as the compiler saw them.
func declarations(t *testing.T, pkg string) map[string]dwarf.Type {
	t.Helper()
	file, err := elf.Open(testenv.File(t, "testing/hsa/lib"+pkg+"_declarations.so"))
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	data, err := file.DWARF()
	require.NoError(t, err)
	types := map[string]dwarf.Type{}
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		require.NoError(t, err)
		if entry == nil {
			return types
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		if of, ok := entry.Val(dwarf.AttrType).(dwarf.Offset); ok && (entry.Tag == dwarf.TagTypedef || entry.Tag == dwarf.TagVariable) {
			types[name], err = data.Type(of)
			require.NoError(t, err)
		}
	}
}

func TestSignaturesAreThoseOfEachPackagesHeaders(t *testing.T) {
	for pkg := range releases {
		compared := 0
		for name, declared := range declarations(t, pkg) {
			name, isFunction := strings.CutPrefix(name, "pointer_to_")
			if !isFunction {
				continue
			}
			theirs, ours := declared.(*dwarf.PtrType).Type.(*dwarf.FuncType), description.API().Function(name)
			if len(ours.Params) == 0 {
				continue // C has several spellings of that.
			}
			require.Len(t, theirs.ParamType, len(ours.Params), name)
			for i, param := range theirs.ParamType {
				require.EqualValues(t, param.Size(), ours.Params[i].Type.Size, "%s of %s", ours.Params[i].Name, name)
			}
			require.EqualValues(t, max(0, theirs.ReturnType.Size()), ours.Result.Size, name)
			compared++
		}
		require.Greater(t, compared, 170)
	}
}

func TestLayoutsAndConstantsAreThoseOfEachPackagesHeaders(t *testing.T) {
	for pkg := range releases {
		compared := 0
		for name, declared := range declarations(t, pkg) {
			if ours := description.API().Type(name); ours != nil {
				compared += compareMembers(t, ours.Underlying(), declared)
			}
		}
		require.Greater(t, compared, 500)
	}
}

// growing matches the constants that mark the end of a list.
var growing = regexp.MustCompile(`_NUMBER$|_LAST`)

// compareMembers checks the fields or constants that both sides have, and returns how many they are.
func compareMembers(t *testing.T, ours *api.Type, declared dwarf.Type) (compared int) {
	t.Helper()
	switch theirs := declared.(type) {
	case *dwarf.StructType:
		for _, field := range theirs.Field {
			if f := ours.Field(field.Name); f != nil && field.Name != "" && !strings.HasPrefix(field.Name, "reserved") {
				require.EqualValues(t, field.ByteOffset, f.Offset, "%s of %s", field.Name, ours.Name)
				compared++
			}
		}
	case *dwarf.EnumType:
		for _, constant := range theirs.Val {
			if c := ours.Constant(constant.Name); c != nil && !growing.MatchString(c.Name) {
				require.Equal(t, uint32(constant.Val), uint32(c.Value), constant.Name)
				compared++
			}
		}
	}
	return compared
}

// The recorder reads as many bytes as the description gives, from a buffer that may hold only what the runtime wrote.
func TestAttributesAreAsLongAsTheRuntimeWrites(t *testing.T) {
	var args []string
	var attributes []api.Constant
	for object, enums := range map[string][]string{
		"system": {"hsa_system_info_t"},
		"gpu":    {"hsa_agent_info_t", "hsa_amd_agent_info_t"},
		"host":   {"hsa_agent_info_t", "hsa_amd_agent_info_t"},
		"pool":   {"hsa_amd_memory_pool_info_t"},
		"isa":    {"hsa_isa_info_t"},
	} {
		for _, enum := range enums {
			for _, c := range description.API().Type(enum).Constants {
				if c.HoldsType != nil && !strings.HasPrefix(c.Holds, "char[") {
					args, attributes = append(args, object, strconv.FormatInt(c.Value, 10)), append(attributes, c)
				}
			}
		}
	}
	onEachRuntime(t, func(t *testing.T, r sim.Runtime) {
		stdout, _ := r.Run(t, program(t, "attributes"), args...)

		var wrong []string
		answered := 0
		for i, written := range strings.Fields(stdout) {
			if c := attributes[i]; written != "0" {
				answered++
				if written != strconv.Itoa(c.HoldsType.Size) {
					wrong = append(wrong, args[2*i]+" "+c.Name+" is "+c.Holds+" but has "+written+" bytes")
				}
			}
		}
		require.Empty(t, wrong)
		require.Greater(t, answered, 100)
	})
}

// ROCr's table has the ordinary store in the slots of the silent one, so that rings a doorbell too.
func TestEveryStoreThatCanRingADoorbellIsALaunch(t *testing.T) {
	for _, name := range []string{"store_relaxed", "store_screlease", "silent_store_relaxed", "silent_store_screlease"} {
		require.Equal(t, api.Launch, description.API().Function("hsa_signal_"+name).Role, name)
	}
}

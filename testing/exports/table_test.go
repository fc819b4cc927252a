package exports_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gputrace/gputrace/common/text"
	"github.com/gputrace/gputrace/common/trace"
	"github.com/gputrace/gputrace/testing/exports/exporttest"
	"github.com/gputrace/gputrace/testing/scenario"
	"github.com/gputrace/gputrace/testing/testenv"
)

var instant = []string{"GPUTRACE_SIM_INSTANT=1"}

// askDuckDB runs a query in which `records` is a Parquet export.
func askDuckDB(t *testing.T, parquet, query string) []exporttest.Row {
	script := fmt.Sprintf("CREATE VIEW records AS FROM '%s/*.parquet'; SELECT to_json(answer) FROM (%s\n) answer", parquet, query)
	duckdb := exec.Command(testenv.Installed(t, "duckdb").Prefix+"/bin/duckdb", "-no-init", "-noheader", "-list", "-c", script)
	duckdb.Env = []string{"HOME=" + t.TempDir()}
	return exporttest.ParseRows(t, testenv.Output(t, duckdb))
}

func TestTheExampleQueriesGiveTheReportsFigures(t *testing.T) {
	job := exporttest.Job(t)
	parquet := exporttest.Export(t, job, "parquet")
	for table, query := range exporttest.Queries(t) {
		t.Run(table, func(t *testing.T) { exporttest.RequireAsReported(t, job, table, askDuckDB(t, parquet, query)) })
	}
}

// shared are the columns that `dump --format jsonl` has in the same form.
var shared = []string{
	"kind", "host", "pid", "rank", "tid", "runtime", "name", "end_ns", "correlation", "parent", "args", "result", "device",
	"queue", "submit_ns", "shared_bytes", "private_bytes", "bytes", "direction", "pageable", "memory",
}

func sharedColumns(t *testing.T, rows []exporttest.Row) (lines []string) {
	for _, row := range rows {
		if args, isText := row["args"].(string); isText {
			row["args"] = exporttest.ParseRows(t, args)[0]
		}
		if number, isNumber := row["result"].(json.Number); isNumber {
			row["result"] = number.String()
		}
		values := make([]any, len(shared))
		for i, key := range shared {
			values[i] = row[key]
		}
		line, err := json.Marshal(values)
		require.NoError(t, err)
		lines = append(lines, string(line))
	}
	return lines
}

func TestParquetHasWhatDumpHas(t *testing.T) {
	for name, dir := range map[string]string{
		"a job":               exporttest.Job(t),
		"more than one group": exporttest.Record(t, instant, []string{"--no-device"}, "flood", "scattered", "30000"),
	} {
		t.Run(name, func(t *testing.T) {
			parquet := exporttest.Export(t, dir, "parquet")
			dumped := exporttest.ParseRows(t, scenario.Output(t, "dump", dir, "--format", "jsonl"))
			exported := askDuckDB(t, parquet, "SELECT "+strings.Join(shared, ", ")+" FROM records")
			requireSame(t, sharedColumns(t, dumped), sharedColumns(t, exported), "rows")

			parts, _ := filepath.Glob(parquet + "/*")
			processes, _ := trace.Files(dir)
			require.Len(t, parts, len(processes))
		})
	}
}

func TestParquetsSchemaIsTheDocumentedOne(t *testing.T) {
	manual, err := os.ReadFile(testenv.File(t, "docs/exports.md"))
	require.NoError(t, err)
	types := map[string]string{"text": "VARCHAR", "integer": "BIGINT", "boolean": "BOOLEAN"}
	var documented []exporttest.Row
	for _, line := range regexp.MustCompile("(?m)^\\| (`.*`) \\| (text|integer|boolean) \\|").FindAllStringSubmatch(string(manual), -1) {
		for name := range strings.SplitSeq(line[1], ", ") {
			documented = append(documented, exporttest.Row{"column_name": strings.Trim(name, "`"), "column_type": types[line[2]]})
		}
	}
	parquet := exporttest.Export(t, exporttest.Record(t, nil, nil, "training", "1"), "parquet")
	require.Equal(t, documented, askDuckDB(t, parquet, "SELECT column_name, column_type FROM (DESCRIBE records)"))
}

func TestAProcessWithNoChosenRecordHasAnEmptyPart(t *testing.T) {
	parquet := exporttest.Export(t, exporttest.Job(t), "parquet", "--name", "adam_update")
	require.Equal(t, []exporttest.Row{{"range_name": "optimizer", "rank": json.Number("1"), "grid_x": json.Number("128"), "n": json.Number("3")}},
		askDuckDB(t, parquet, "SELECT range_name, rank, grid_x, count(*) AS n FROM records GROUP BY ALL"))
}

func TestCSVIsParquetWithNamesThatNoSpreadsheetRuns(t *testing.T) {
	job := exporttest.Job(t)
	parquet := exporttest.Export(t, job, "parquet")
	csv := fmt.Sprintf("read_csv('%s', header = true, all_varchar = true, delim = ',', quote = '\"', escape = '\"')", exporttest.Export(t, job, "csv"))
	require.Empty(t, askDuckDB(t, parquet, fmt.Sprintf(`
		WITH a AS (SELECT * EXCLUDE (name, range_name) FROM %s), b AS (SELECT COLUMNS(* EXCLUDE (name, range_name))::VARCHAR FROM records)
		(FROM a EXCEPT ALL FROM b) UNION ALL (FROM b EXCEPT ALL FROM a)`, csv)))

	var marks []string
	for _, row := range askDuckDB(t, parquet, "SELECT name FROM "+csv+" WHERE kind = 'mark' AND rank = '0'") {
		marks = append(marks, row["name"].(string))
	}
	require.Contains(t, marks, "'=SUM(A1)")
	for i, name := range exporttest.AwkwardNames {
		require.Equal(t, text.Cell(name), marks[i])
	}
}

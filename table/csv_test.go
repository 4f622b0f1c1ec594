package table_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/latentgo/latent/internal/fault"
	"github.com/latentgo/latent/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(text string, options table.Options) (*table.Table, error) {
	return table.ReadCSV(strings.NewReader(text), options)
}

func column(text, name string) *table.Column {
	return must(must(read(text, table.Options{})).Column(name))
}

const clean = "site,y,day\nZürich,1234.5,2024-01-31\nNA,NA,2024-02-01\nBern,-2,2024-02-02\n"

var savedForms = map[string]string{
	"clean":            clean,
	"byte order mark":  "\ufeff" + clean,
	"UTF-16":           must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
	"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":               strings.ReplaceAll(clean, "\n", "\r"),
	"no last line end": strings.TrimSpace(clean),
	"tabs":             strings.ReplaceAll(clean, ",", "\t"),
	"padding":          strings.ReplaceAll(strings.ReplaceAll(clean, ",", " , "), "\n", " \n"),
	"blank rows":       "\n" + strings.ReplaceAll(clean, "\n", "\n\n , ,\n"),
	"last separator":   strings.ReplaceAll(clean, "\n", ",\n"),
	"title":            "Sales by site\n\n" + clean,
	"title in cells":   "Sales,,\n,,\n" + clean,
	"title of commas":  "Sales, by site, 2024\n\n" + clean,
	"comments":         "# Exported: today, by hand, at noon\n# Source: here\n" + clean,
	"NumPy":            "# " + clean,
	"separator line":   "sep=;\r\n" + strings.ReplaceAll(clean, ",", ";"),
	"totals":           clean + "Total,1232.5,\n",
	"capitals":         strings.Replace(clean, "site,y,day", "Site,Y,DAY", 1),
	"loose accent":     strings.Replace(clean, "ü", "u\u0308", 1),
	"empty cell":       strings.Replace(clean, "NA,NA", "NA,", 1),
	"minus sign":       strings.Replace(clean, ",-2", ",−2", 1),
	"thousands":        strings.Replace(clean, "1234.5", `"1,234.5"`, 1),
	"German":           "site;y;day\nZürich;1.234,5;31.01.2024\nNA;;01.02.2024\nBern;-2;02.02.2024\n",
	"French":           "site;y;day\nZürich;1\u00a0234,5;31/01/2024\nNA;;01/02/2024\nBern;-2,0E0;02/02/2024\n",
	"American":         "site,y,day\nZürich,1.2345e3,1/31/2024\nNA,#N/A,2/1/2024\nBern,-2,2/2/2024\n",
	"month names":      "site,y,day\nZürich,1234.5,31 Jan 2024\nNA,,1-Feb-2024\nBern,-2,\"February 2, 2024\"\n",
	"local midnights":  "site,y,day\nZürich,1234.5,2024-01-31T00:00:00+01:00\nNA,,2024-02-01 00:00\nBern,-2,2024-02-02T00:00:00Z\n",
	"row names, quoted": `"","site","y","day"` + "\n" + `"1","Zürich",1234.5,"2024-01-31"` + "\n" +
		`"2", "NA" ,NA,"2024-02-01"` + "\n" + `"3","Bern","-2","2024-02-02"` + "\n",
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const want = "{[Bern NA Zürich] [2 1 0]} [1234.5 NaN -2] [19753 19754 19755]"
	for name, text := range savedForms {
		t.Run(name, func(t *testing.T) {
			got := fmt.Sprint(must(column(text, "site").Levels()), must(column(text, "y").Numbers()), must(column(text, "day").Days()))
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestDoubtfulFilesAreRefused(t *testing.T) {
	for _, c := range []struct {
		text, message string
		settled       table.Options
		want          float64
	}{
		{"a;y\nb;1.234\n", "--decimal", table.Options{Decimal: ','}, 1234},
		{"a,y\nb,\"1,234\"\n", "--decimal", table.Options{Decimal: '.'}, 1234},
		{"y\n01/02/1970\n", "--dates", table.Options{Dates: table.DayFirst}, 31},
		{"y\n1,5\n2,5\n", "line 2 has 2 cells", table.Options{Separator: ';'}, 1.5},
		{"a,b\nc,1\ny\n7\n", "--skip", table.Options{Skip: 2}, 7},
		{text: "y\n01/02/24\n", message: `row 1: "01/02/24" is not a date`},
		{text: "y\n2023-02-29\n", message: "is not a date"},
		{text: "y\n1\nabout 2\n", message: `column "y", row 2: "about 2" is not a number`},
		{text: "y\n1\ninf\n", message: "row 2"},
		{text: "y\n1\n0x10\n", message: "row 2"},
		{text: "a;y\nb;1,5\nc;2.5\n", message: "decimal mark"},
		{text: "y,y\n1,2\n", message: "2 columns are named"},
		{text: "a,y\n1,2\n3\n", message: "line 3 has 1 cells"},
		{text: "a,y\n\"b,2\n", message: "line 2 never closes"},
		{text: "a,y\n", message: "no rows"},
		{text: "yy,x\n1,2\n", message: "the columns are yy, x"},
		{text: " \n", message: "empty"},
	} {
		if _, err := firstValue(c.text, table.Options{}); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%q: got the error %v, want one with %s", c.text, err, c.message)
		}
		if got, err := firstValue(c.text, c.settled); c.want != 0 && got != c.want {
			t.Errorf("%q with %+v: got %v, %v, want %v", c.text, c.settled, got, err, c.want)
		}
	}
}

func firstValue(text string, options table.Options) (float64, error) {
	data, err := read(text, options)
	if err != nil {
		return 0, err
	}
	y, err := data.Column("y")
	if err != nil {
		return 0, err
	}
	values, err := y.Numbers()
	if y.Kind() == table.Date {
		values, err = y.Days()
	}
	if err != nil {
		return 0, err
	}
	return values[0], nil
}

func TestOtherColumnsShowTheDecimalMark(t *testing.T) {
	for text, want := range map[string]float64{"x;y\n0,5;1.234\n": 1234, "x;y\n0.5;1.234\n": 1.234, "x;y\n1;1,234\n": 1.234} {
		if got, err := firstValue(text, table.Options{}); got != want {
			t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
		}
	}
}

func TestKindsAndLevels(t *testing.T) {
	for cells, want := range map[string]string{
		"01001 1002 01001":       "numbers {[01001 1002] [0 1 0]}",
		"10 9 NA 10":             "numbers {[9 10] [1 0 -1 1]}",
		"10 9 0 10":              "numbers {[0 9 10] [2 1 0 2]}",
		"b A c":                  "labels {[A b c] [1 0 2]}",
		"EU NA":                  "labels {[EU NA] [0 1]}",
		`"EU" NA`:                "labels {[EU] [0 -1]}",
		"true FALSE True":        "true or false {[FALSE TRUE] [1 0 1]}",
		"13/01/2024 01/02/2024":  "dates {[13/01/2024 01/02/2024] [0 1]}",
		"$12 $7":                 "numbers {[$12 $7] [0 1]}",
		"18-24 25-34 65+":        "labels {[18-24 25-34 65+] [0 1 2]}",
		`"a""b" "c,d" "c,d" "e"`: `labels {[a"b c,d e] [0 1 1 2]}`,
	} {
		c := column("g\n"+strings.ReplaceAll(cells, " ", "\n"), "g")
		if got := fmt.Sprint(c.Kind(), must(c.Levels())); got != want {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
	if _, err := column("g\nZ\xfcrich\n", "g").Levels(); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("Latin-1 gave %v", err)
	}
	if a, b, _ := must(column("g\nyes\nno\nYes.\n", "g").Levels()).LookAlikes(); a != "yes" || b != "Yes." {
		t.Errorf("the look-alikes are %q and %q", a, b)
	}
}

func TestGroupsAreReadLikeTheWholeAndKeepTheirRowNumbers(t *testing.T) {
	groups := must(must(read("g;y\nb;1.234\na;0,5\na;?\n", table.Options{})).Split("g"))
	if y := must(must(groups[1].Rows.Column("y")).Numbers()); groups[1].Key != "b" || !slices.Equal(y, []float64{1234}) {
		t.Errorf("group %s has %v", groups[1].Key, y)
	}
	if _, err := must(groups[0].Rows.Column("y")).Numbers(); err == nil || !strings.Contains(err.Error(), "row 3") {
		t.Errorf("got %v, want an error in row 3", err)
	}
}

func TestSelectionsOfRows(t *testing.T) {
	data := must(must(read("y\n1\n2\n3\n", table.Options{})).Select([]int{2, 0, 1})).Slice(1, 9)
	if y := must(must(data.Column("y")).Numbers()); !slices.Equal(y, []float64{1, 2}) || data.Row(0) != 1 || data.Slice(2, 1).Len() != 0 {
		t.Errorf("got %v from row %d on", y, data.Row(0))
	}
	if _, err := data.Select([]int{2}); !errors.Is(err, fault.ErrInput) {
		t.Errorf("a row past the end gave %v", err)
	}
}

func TestColumnsFromGo(t *testing.T) {
	east := time.FixedZone("east", 3600)
	dates := table.Dates("d", []time.Time{time.Date(1970, 1, 3, 0, 0, 0, 0, east), {}})
	ids := table.Numbers("id", []int64{1<<60 + 1, 1 << 60})
	labels := table.Labels("l", []string{"NA", ""})
	got := fmt.Sprint(must(dates.Days()), must(dates.Levels()), must(ids.Levels()).Index, must(labels.Levels()), must(table.Bools("b", []bool{true, false}).Numbers()))
	if want := "[2 NaN] {[1970-01-03] [0 -1]} [1 0] {[NA] [0 -1]} [1 0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if dates, codes := table.Labels("d", []string{"2024-01-31"}), table.Labels("c", []string{"1"}); dates.Kind() != table.Date || codes.Kind() != table.Text {
		t.Errorf("strings hold %v and %v", dates.Kind(), codes.Kind())
	}
	if _, err := table.New(ids, table.Numbers("x", []float64{1})); !errors.Is(err, fault.ErrInput) {
		t.Errorf("columns of two lengths gave %v", err)
	}
	if _, err := table.Numbers("x", []float64{math.Inf(1)}).Numbers(); !errors.Is(err, fault.ErrInput) {
		t.Errorf("infinity gave %v", err)
	}
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(-1e12, 1e12).Draw(t, "x")
		number := strconv.FormatFloat(x, rapid.SampledFrom([]byte("fge")).Draw(t, "format"), rapid.IntRange(-1, 17).Draw(t, "digits"), 64)
		label := rapid.StringMatching(`[a-z"][a-z ,;"\n\t]{0,8}[a-z,"]`).Draw(t, "label")
		var file bytes.Buffer
		if err := csv.NewWriter(&file).WriteAll([][]string{{"label", "x"}, {label, number}, {"b", "1"}}); err != nil {
			t.Fatal(err)
		}
		if got := column(file.String(), "label").Label(0); got != label {
			t.Errorf("got the label %q", got)
		}
		if got := must(column(file.String(), "x").Numbers())[0]; got != must(strconv.ParseFloat(number, 64)) {
			t.Errorf("got %v from %s", got, number)
		}
	})
}

func TestTooManyColumns(t *testing.T) {
	if _, err := read(strings.Repeat("a,", table.MaxColumns+1), table.Options{}); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func FuzzReadCSV(f *testing.F) {
	for _, text := range savedForms {
		f.Add(text, 0)
	}
	f.Fuzz(func(t *testing.T, text string, skip int) {
		data, err := read(text, table.Options{Skip: skip % 4})
		if err != nil {
			return
		}
		for _, name := range data.Names() {
			c, err := data.Column(name)
			if err != nil {
				continue
			}
			for _, parse := range []func() ([]float64, error){c.Numbers, c.Days} {
				values, err := parse()
				if err == nil && (len(values) != data.Len() || slices.ContainsFunc(values, func(x float64) bool { return math.IsInf(x, 0) })) {
					t.Errorf("column %q has the values %v", name, values)
				}
			}
			if levels, err := c.Levels(); err == nil {
				if slices.Max(levels.Index) != len(levels.Labels)-1 {
					t.Errorf("column %q has the levels %v", name, levels)
				}
				levels.LookAlikes()
			}
		}
	})
}

func BenchmarkReadCSV(b *testing.B) {
	file := []byte("y,x,g\n")
	for i := range 100_000 {
		file = fmt.Appendf(file, "%d,%.8g,%d\n", i%7, math.Sin(float64(i)), i*7919%5000)
	}
	b.SetBytes(int64(len(file)))
	b.ReportAllocs()
	for b.Loop() {
		data := must(table.ReadCSV(bytes.NewReader(file), table.Options{}))
		must(must(data.Column("y")).Numbers())
		must(must(data.Column("x")).Numbers())
		must(must(data.Column("g")).Levels())
	}
}

func TestALongColumnNamesItsFirstBadCell(t *testing.T) {
	cells := slices.Repeat([]string{"1"}, 40_000)
	cells[16_383], cells[16_384] = "one", "two"
	column := must(must(read("x\n"+strings.Join(cells, "\n"), table.Options{Threads: 4})).Column("x"))
	_, err := column.Numbers()
	if cell := (*table.CellError)(nil); !errors.As(err, &cell) || cell.Row != 16_384 {
		t.Error(err)
	}
	if levels := must(column.Levels()); len(levels.Labels) != 3 {
		t.Error(levels.Labels)
	}
}

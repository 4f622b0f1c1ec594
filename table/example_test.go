package table_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/latentgo/latent/table"
)

func ExampleReadCSV() {
	const file = "Cases by county\n\ncounty;rate\n01003;2,5\n01001;NA\n"
	data, err := table.ReadCSV(strings.NewReader(file), table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	county, _ := data.Column("county")
	rate, _ := data.Column("rate")
	fmt.Println(county.Levels())
	fmt.Println(rate.Numbers())
	// Output:
	// {[01001 01003] [1 0]} <nil>
	// [2.5 NaN] <nil>
}

func ExampleNew() {
	data, err := table.New(table.Numbers("sales", []int{3, 5, 4}), table.Labels("market", []string{"NA", "EU", "NA"}))
	if err != nil {
		log.Fatal(err)
	}
	groups, _ := data.Split("market")
	for _, group := range groups {
		fmt.Println(group.Key, group.Rows.Len())
	}
	// Output:
	// EU 1
	// NA 2
}

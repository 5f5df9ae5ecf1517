package interfaces

import (
	"slices"
	"strings"
	"sync"

	"lattice/judge/contract"
)

// The families beyond those of columns. A number is an integer or a decimal, and an exact one may travel as text.
const (
	number  contract.Family = "number"
	exact   contract.Family = "exact"
	enum    contract.Family = "enum"
	list    contract.Family = "list"
	object  contract.Family = "object"
	nothing contract.Family = "nothing"
)

var families = sync.OnceValue(func() map[string]contract.Family {
	byName := map[string]contract.Family{}
	for family, names := range map[contract.Family]string{
		contract.Text:    "string str text varchar uuid emailstr charsequence 字符串",
		contract.Integer: "int integer long short bigint biginteger int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 整数",
		contract.Decimal: "float double float32 float64",
		exact:            "decimal bigdecimal",
		contract.Boolean: "bool boolean",
		contract.Time:    "time date datetime timestamp instant localdate localdatetime offsetdatetime zoneddatetime",
		contract.Bytes:   "bytes binary buffer uint8array",
		number:           "number",
		enum:             "enum",
		list:             "list array repeated set sequence collection arraylist readonlyarray",
		object:           "map dict mapping hashmap record",
		nothing:          "void none null undefined empty",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = family
		}
	}
	return byName
})

// familyOf reads the word that a type starts with. It is empty for a word that it does not know.
func familyOf(stated string) contract.Family {
	head, _, _ := strings.Cut(stated, " ")
	if strings.Contains(head, "[]") || strings.HasPrefix(head, "[") {
		if head == "[]byte" {
			return contract.Bytes
		}
		return list
	}
	for word := range strings.FieldsFuncSeq(head, isSeparator) {
		return families()[strings.ToLower(word)]
	}
	return ""
}

// carriers lists, for a family, the others that travel in the same form.
var carriers = map[contract.Family][]contract.Family{
	number:         {contract.Integer, contract.Decimal},
	exact:          {contract.Decimal, contract.Text, number},
	enum:           {contract.Text, contract.Integer, number},
	contract.Time:  {contract.Text, contract.Integer, number},
	contract.Bytes: {contract.Text},
}

func agree(a, b contract.Family) bool {
	return a == "" || b == "" || a == b || slices.Contains(carriers[a], b) || slices.Contains(carriers[b], a)
}

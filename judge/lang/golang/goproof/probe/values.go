package probe

import (
	"errors"
	"path"
	"reflect"
	"strings"
	"time"
	"unicode"
	"unsafe"
)

// suffix makes a string one that names nothing, and that no shell expands.
const suffix = "_x"

// deepest bounds the copying of a value, which may be huge or hold itself.
const deepest = 4

var (
	errorType    = reflect.TypeOf((*error)(nil)).Elem()
	timeType     = reflect.TypeOf(time.Time{})
	durationType = reflect.TypeOf(time.Second)
	// module is the path of the module whose code is mutated.
	module = path.Dir(reflect.TypeOf(Field("")).PkgPath())
)

// Empty is the result of a function that did nothing. A string is never empty,
// since as part of a path that would name the folder above.
func Empty[T any](T) (empty T) {
	if value := reflect.ValueOf(&empty).Elem(); value.Kind() == reflect.String {
		value.SetString(suffix)
	}
	return empty
}

// Other returns another value of the same type.
func Other[T any](value T) T {
	Change(&value)
	return value
}

// Change gives a variable another value, and leaves what it pointed to alone.
func Change[T any](variable *T) bool {
	return replace(reflect.ValueOf(variable).Elem())
}

// replace falls back on the zero value for what it cannot see into.
func replace(v reflect.Value) bool {
	if !change(v, 0) && v.Kind() != reflect.Func && v.Kind() != reflect.Chan {
		v.Set(reflect.Zero(v.Type()))
	}
	return true
}

// change alters all that it can of a value, so that a check of any part fails.
func change(v reflect.Value, depth int) bool {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(!v.Bool())
	case v.Type() == durationType:
		v.SetInt(2*v.Int() + int64(time.Millisecond))
	case v.CanInt():
		v.SetInt(v.Int() + 1)
	case v.CanUint() && kind != reflect.Uintptr:
		v.SetUint(v.Uint() + 1)
	case v.CanFloat():
		v.SetFloat(otherFloat(v.Float()))
	case v.CanComplex():
		v.SetComplex(v.Complex() + 1)
	case kind == reflect.String:
		v.SetString(otherString(v.String()))
	case v.Type() == timeType:
		v.Set(reflect.ValueOf(v.Interface().(time.Time).AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second)))
	case depth > deepest:
		return false
	case kind == reflect.Struct:
		return changeFields(v, depth)
	case kind == reflect.Array:
		return changeElements(v, depth)
	case kind == reflect.Slice:
		changeSlice(v, depth)
	case kind == reflect.Map:
		changeMap(v, depth)
	case kind == reflect.Pointer || kind == reflect.Interface:
		return changeReferent(v, depth)
	default:
		return false
	}
	return true
}

// otherFloat is beyond any tolerance, also for a very large or small number.
func otherFloat(number float64) float64 {
	switch {
	case number < 0:
		return 2*number - 1
	case number >= 0:
		return 2*number + 1
	default:
		return 0
	}
}

// otherString swaps case, so that a search for a part fails too. A path or an
// address keeps its folder and its host.
func otherString(text string) string {
	kept := 0
	if strings.HasPrefix(text, "/") || !strings.ContainsAny(text, " \n\"<") {
		kept = strings.LastIndexByte(text, '/') + 1
	}
	return text[:kept] + strings.Map(func(r rune) rune {
		if unicode.IsUpper(r) {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, text[kept:]) + suffix
}

// changeFields leaves the private fields of other modules, such as a lock's,
// as they are. So too a process id, since the next one is someone else's.
func changeFields(v reflect.Value, depth int) bool {
	changed := false
	for i := 0; i < v.NumField(); i++ {
		field := v.Type().Field(i)
		own := field.PkgPath == "main" || strings.HasPrefix(field.PkgPath+"/", module+"/")
		if (own || field.IsExported()) && !strings.EqualFold(field.Name, "pid") {
			changed = change(settable(v.Field(i)), depth+1) || changed
		}
	}
	return changed
}

func settable(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}

func copyOf(v reflect.Value) reflect.Value {
	duplicate := reflect.New(v.Type()).Elem()
	duplicate.Set(v)
	return duplicate
}

func changeElements(v reflect.Value, depth int) bool {
	changed := false
	for i := 0; i < v.Len(); i++ {
		changed = change(v.Index(i), depth+1) || changed
	}
	return changed
}

func changeSlice(v reflect.Value, depth int) {
	length := v.Len()
	if v.Type().Elem() == reflect.TypeOf(byte(0)) {
		v.SetBytes([]byte(otherString(string(v.Bytes()))))
		return
	}
	longer := reflect.MakeSlice(v.Type(), length+1, length+1)
	if reflect.Copy(longer, v) > 0 {
		longer.Index(length).Set(v.Index(length - 1))
	}
	changeElements(longer, depth)
	v.Set(longer)
}

func changeMap(v reflect.Value, depth int) {
	larger := reflect.MakeMap(v.Type())
	extra := reflect.New(v.Type().Key()).Elem()
	change(extra, deepest)
	larger.SetMapIndex(extra, reflect.Zero(v.Type().Elem()))
	for entries := v.MapRange(); entries.Next(); {
		value := copyOf(entries.Value())
		change(value, depth+1)
		larger.SetMapIndex(entries.Key(), value)
	}
	v.Set(larger)
}

func changeReferent(v reflect.Value, depth int) bool {
	isPointer := v.Kind() == reflect.Pointer
	switch {
	case !v.IsNil() && v.Type().Implements(errorType):
		v.Set(reflect.Zero(v.Type()))
	case !v.IsNil():
		referent := copyOf(v.Elem())
		if !change(referent, depth+1) {
			return false
		}
		if isPointer {
			referent = referent.Addr()
		}
		v.Set(referent)
	case depth > 0:
		return false
	case isPointer:
		v.Set(reflect.New(v.Type().Elem()))
	case errorType.AssignableTo(v.Type()):
		v.Set(reflect.ValueOf(errors.New("another value")))
	}
	return true
}

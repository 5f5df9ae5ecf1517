package probe

import "reflect"

// Mutant starts the steps to one element, in the arguments of Parts.
type Mutant int32

// Field is a step into a struct. Any other step is a position or a key.
type Field string

// Parts changes one element of a literal under a mutant. Each Mutant is
// followed by the steps to its element.
func Parts[T any](literal T, parts ...any) T {
	for i, part := range parts {
		if id, ok := part.(Mutant); ok && On(int32(id)) {
			changed := literal
			descend(reflect.ValueOf(&changed).Elem(), parts[i+1:])
			return changed
		}
	}
	return literal
}

// descend works in place, as all on its way was made by the literal.
func descend(v reflect.Value, steps []any) {
	if len(steps) == 0 || reflect.TypeOf(steps[0]) == reflect.TypeOf(Mutant(0)) {
		replace(v)
		return
	}
	step := reflect.ValueOf(steps[0])
	field, named := steps[0].(Field)
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		descend(v.Elem(), steps)
	case kind == reflect.Interface:
		held := copyOf(v.Elem())
		descend(held, steps)
		v.Set(held)
	case kind == reflect.Struct && named:
		descend(settable(v.FieldByName(string(field))), steps[1:])
	case kind == reflect.Struct:
		descend(settable(v.Field(int(step.Int()))), steps[1:])
	case named:
		// The name was a constant key's, which looks like a field's.
		replace(v)
	case kind == reflect.Map:
		key := step.Convert(v.Type().Key())
		value := copyOf(v.MapIndex(key))
		descend(value, steps[1:])
		v.SetMapIndex(key, value)
	default:
		descend(v.Index(step.Convert(reflect.TypeOf(0)).Interface().(int)), steps[1:])
	}
}

// Prints a type's size, and whether it holds pointers. record.sh calls show on each line of types.txt.
package main

import (
	"fmt"
	"reflect"
	"unsafe"
)

func show[T any]() {
	// The runtime's descriptor starts with the size, and the length of the part that has pointers.
	descriptor := (*[2]uintptr)(reflect.ValueOf(reflect.TypeFor[T]()).UnsafePointer())
	fmt.Println(unsafe.Sizeof(*new(T)), descriptor[1] != 0)
}
